-- Passes a lock from its owner straight to the next one. It is never free, so nobody is woken.
-- Returns 0 if the new owner holds it (also after a resend), -1 if neither does; and whether it has just changed hands.
return function(lock, old_owner, new_owner, lease)
  local HANDED_OVER, NOT_HELD = 0, -1
  if redis.call('HEXISTS', lock, old_owner) == 1 then
    -- Write first: without a field the key would vanish, and mid-migration it could not be created again.
    redis.call('HSET', lock, new_owner, '1')
    redis.call('HDEL', lock, old_owner)
    redis.call('PEXPIRE', lock, lease)
    return HANDED_OVER, true
  end
  if redis.call('HEXISTS', lock, new_owner) == 0 then return require('shared.from_master')(lock, NOT_HELD) end
  local last_at_least = require('shared.last_at_least')
  last_at_least(lock, lease)
  return HANDED_OVER
end
