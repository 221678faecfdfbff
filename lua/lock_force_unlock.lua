-- Frees each lock whoever holds it, and wakes its waiters. A key of another type is left alone.
-- KEYS[i]  lock hash
-- ARGV[i]  channel the waiters listen on
-- Returns  for each lock: 1 if it was held, 0 if not, or an error
local announce = require('shared.announce')
local call = redis.pcall

local function force_unlock(lock, channel)
  local owners = call('HLEN', lock)
  if type(owners) ~= 'number' then return owners end
  local removed = call('DEL', lock)
  if removed == 1 then announce(channel, 1) end
  return removed
end

local results = {}
for i = 1, #KEYS do
  results[i] = force_unlock(KEYS[i], ARGV[i])
end
return results
