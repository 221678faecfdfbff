-- Tells whether anyone holds one side of each read-write lock.
-- KEYS     lock hash
-- ARGV     `read` or `write`
-- Returns  1 or 0
local each = require('shared.each')
local from_master = require('shared.from_master')

return each(1, 1, function(lock, side)
  local mode = redis.call('HGET', lock, 'mode')
  local writer_also_reads = mode == 'write' and redis.call('HLEN', lock) > 2
  return from_master(lock, (mode == side or writer_also_reads) and 1 or 0)
end)
