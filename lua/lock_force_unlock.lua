-- Frees each lock whoever holds it, and wakes its waiters. A key of another type is left alone.
-- KEYS     lock hash
-- ARGV     channel the waiters listen on
-- Returns  1 if it was held, 0 if not
local announce = require('shared.announce')
local each = require('shared.each')

return each(1, 1, function(lock, channel)
  redis.call('HLEN', lock)
  local removed = redis.call('DEL', lock)
  if removed == 1 then announce(channel, '0') end
  return removed
end)
