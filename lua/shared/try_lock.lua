-- Takes a lock if it is free. A resend finds its own owner and is granted again, so it counts once.
-- Returns -2 if granted, else the holder's remaining ms (-1 if it has no expiry); and whether the hash is new.
local create_lock = require('shared.create_lock')
local from_master = require('shared.from_master')
local last_at_least = require('shared.last_at_least')
local GRANTED, NO_KEY = -2, -2

return function(lock, owner, lease, ...)
  local remaining = redis.call('PTTL', lock)
  if remaining == NO_KEY then
    create_lock(lock, owner, lease, ...)
    return GRANTED, true
  end
  if redis.call('HEXISTS', lock, owner) == 0 then return from_master(lock, remaining) end
  last_at_least(lock, lease)
  return GRANTED
end
