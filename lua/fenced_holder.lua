-- Tells who holds each fenced lock.
-- KEYS     lock hash, token counter
-- Returns  {owner id, token}, or {} if it is free
local each = require('shared.each')
local from_master = require('shared.from_master')

return each(2, 0, function(lock, counter)
  local owner = redis.call('HKEYS', lock)[1]
  return from_master(lock, owner and { owner, redis.call('GET', counter) } or {})
end)
