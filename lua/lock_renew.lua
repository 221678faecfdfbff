-- Restarts the lease of each lock that its owner still holds. It never creates a key.
-- KEYS[i]  lock hash, owner -> hold count
-- ARGV     for each lock: owner id, lease in ms (0 only checks the owner)
-- Returns  for each lock: 1 if held, 0 if not, or an error
local from_master = require('shared.from_master')
local call = redis.pcall

local function renew(lock, owner, lease)
  local held = call('HEXISTS', lock, owner)
  if held ~= 1 or lease == '0' then return from_master(lock, held) end
  return call('PEXPIRE', lock, lease)
end

local results = {}
for i = 1, #KEYS do
  results[i] = renew(KEYS[i], ARGV[2 * i - 1], ARGV[2 * i])
end
return results
