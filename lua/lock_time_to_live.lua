-- Reads what is left of each lock's lease. Unlike PTTL alone, it refuses a key of another type.
-- KEYS[i]  lock hash
-- Returns  for each lock: remaining ms, -1 if it has no expiry, -2 if it is free, or an error
local results = {}
for i = 1, #KEYS do
  local owners = redis.pcall('HLEN', KEYS[i])
  results[i] = type(owners) == 'number' and redis.pcall('PTTL', KEYS[i]) or owners
end
return results
