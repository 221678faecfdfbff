-- Asks the master whether each lock is held. A key of another type is an error.
-- KEYS[i]  lock hash
-- Returns  for each lock: the number of owners, or an error
local from_master = require('shared.from_master')

local results = {}
for i = 1, #KEYS do
  results[i] = from_master(KEYS[i], redis.pcall('HLEN', KEYS[i]))
end
return results
