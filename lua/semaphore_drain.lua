-- Takes all of each semaphore's permits. It must not be resent.
-- KEYS     available permits
-- Returns  how many there were
local each = require('shared.each')
local from_master = require('shared.string_from_master')
local read_count = require('shared.read_count')

return each(1, 0, function(counter)
  local available = read_count(counter)
  if not available then return from_master(counter, 0) end
  redis.call('SET', counter, '0', 'KEEPTTL')
  return available
end)
