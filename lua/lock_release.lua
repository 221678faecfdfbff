-- Frees each lock that its owner still holds, and wakes its waiters.
-- KEYS     lock hash, whose only field is the owner
-- ARGV     owner id, channel the waiters listen on
-- Returns  how many clients were woken, -1 if this owner holds nothing (also after a resend),
--          -2 if freed but the channel is forbidden
local announce = require('shared.announce')
local each = require('shared.each')
local NOT_HELD = -1

return each(1, 2, function(lock, owner, channel)
  if redis.call('HDEL', lock, owner) == 0 then return NOT_HELD end
  return announce(channel, '0')
end)
