-- Renews each read hold that still exists, and can record a re-entry. It extends no other reader.
-- KEYS     lock hash, the reader's hold key
-- ARGV     owner id, least lease left in ms (0 only checks the owner), hold count (0 leaves it)
-- Returns  1 if held, 0 if not
local each = require('shared.each')
local from_master = require('shared.from_master')
local last_at_least = require('shared.last_at_least')

return each(2, 3, function(lock, hold, owner, lease, count)
  if redis.call('HEXISTS', lock, owner) == 0 or redis.call('PTTL', hold) <= 0 then return from_master(lock, 0) end
  -- Also when only checking, since Java's watchdog may have shortened the hash.
  last_at_least(lock, last_at_least(hold, lease))
  if count ~= '0' then redis.call('HSET', lock, owner, count) end
  return 1
end)
