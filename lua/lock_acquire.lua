-- Takes each lock that is free. A resend finds its own owner and is granted again, so it counts once.
-- KEYS[i]  lock hash, owner -> hold count
-- ARGV     for each lock: owner id, lease in ms
-- Returns  for each lock: -2 if granted, else the holder's remaining ms (-1 if it has no expiry), or an error
local from_master = require('shared.from_master')
local last_at_least = require('shared.last_at_least')
local GRANTED, NO_KEY = -2, -2
local call = redis.pcall

local function acquire(lock, owner, lease)
  local remaining = call('PTTL', lock)
  if remaining == NO_KEY then
    local written = call('HSET', lock, owner, '1')
    if written ~= 1 then return written end
    local expiring = call('PEXPIRE', lock, lease)
    if expiring == 1 then return GRANTED end
    call('HDEL', lock, owner) -- errors do not roll back, and a lock must never be left without an expiry
    return expiring
  end
  if type(remaining) ~= 'number' then return remaining end

  local mine = call('HEXISTS', lock, owner)
  if mine == 0 then return from_master(lock, remaining) end
  if mine ~= 1 then return mine end
  local extended = last_at_least(lock, lease)
  return extended == 1 and GRANTED or extended
end

local results = {}
for i = 1, #KEYS do
  results[i] = acquire(KEYS[i], ARGV[2 * i - 1], ARGV[2 * i])
end
return results
