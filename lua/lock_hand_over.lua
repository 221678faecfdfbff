-- Passes each lock from its owner straight to the next one. The lock is never free, so nobody is woken.
-- KEYS[i]  lock hash, owner -> hold count
-- ARGV     for each lock: old owner id, new owner id, new lease in ms
-- Returns  for each lock: 0 if the new owner holds it (also after a resend), -1 if neither does, or an error
local from_master = require('shared.from_master')
local last_at_least = require('shared.last_at_least')
local HANDED_OVER, NOT_HELD = 0, -1
local call = redis.pcall

local function hand_over(lock, old_owner, new_owner, lease)
  local held = call('HEXISTS', lock, old_owner)
  if held == 1 then
    -- Write first: without a field the key would vanish, and mid-migration it could not be created again.
    local written = call('HSET', lock, new_owner, '1')
    if written ~= 1 then return written end
    redis.call('HDEL', lock, old_owner)
    redis.call('PEXPIRE', lock, lease)
    return HANDED_OVER
  end
  if held ~= 0 then return held end

  if redis.call('HEXISTS', lock, new_owner) == 0 then return from_master(lock, NOT_HELD) end
  local extended = last_at_least(lock, lease)
  return extended == 1 and HANDED_OVER or extended
end

local results = {}
for i = 1, #KEYS do
  results[i] = hand_over(KEYS[i], ARGV[3 * i - 2], ARGV[3 * i - 1], ARGV[3 * i])
end
return results
