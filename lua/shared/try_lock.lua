-- Takes a lock if it is free. A resend finds its own owner and is granted again, so it counts once.
-- Returns -2 if granted, else the holder's remaining ms (-1 if it has no expiry); and whether the hash is new.
return function(lock, owner, lease, ...)
  local GRANTED, NO_KEY = -2, -2
  local remaining = redis.call('PTTL', lock)
  if remaining == NO_KEY then
    local create_lock = require('shared.create_lock')
    create_lock(lock, owner, lease, ...)
    return GRANTED, true
  end
  if redis.call('HEXISTS', lock, owner) == 0 then return require('shared.from_master')(lock, remaining) end
  local last_at_least = require('shared.last_at_least')
  last_at_least(lock, lease)
  return GRANTED
end
