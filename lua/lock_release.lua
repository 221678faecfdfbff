-- Frees each lock that its owner still holds, and wakes its waiters.
-- KEYS[i]  lock hash, whose only field is the owner
-- ARGV     for each lock: owner id, channel the waiters listen on
-- Returns  for each lock: how many clients were woken, -1 if this owner holds nothing (also after a resend),
--          -2 if freed but the channel is forbidden, or an error
local announce = require('shared.announce')
local NOT_HELD, UNANNOUNCED = -1, -2

local function release(lock, owner, channel)
  local removed = redis.pcall('HDEL', lock, owner)
  if removed == 0 then return NOT_HELD end
  if removed ~= 1 then return removed end
  return announce(channel, 2) or UNANNOUNCED
end

local results = {}
for i = 1, #KEYS do
  results[i] = release(KEYS[i], ARGV[2 * i - 1], ARGV[2 * i])
end
return results
