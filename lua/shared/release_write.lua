-- Ends a write hold. If its owner also reads, the lock becomes a read lock.
-- Returns how many clients were woken, -1 if `writer` holds nothing, -2 if the channel is forbidden.
local announce_to_all = require('shared.announce_to_all')
local NOT_HELD = -1

return function(lock, writer, prefix, channel)
  if redis.call('HDEL', lock, writer) == 0 then return NOT_HELD end
  if redis.call('HLEN', lock) > 1 and require('shared.fit_to_readers')(lock, prefix) then
    redis.call('HSET', lock, 'mode', 'read')
  else
    redis.call('DEL', lock)
  end
  return announce_to_all(channel)
end
