-- Renews each lock that its owner still holds, and can record a re-entry. It never creates a key or shortens a lease.
-- KEYS     lock hash, owner -> hold count
-- ARGV     owner id, least lease left in ms (0 only checks the owner),
--          hold count (absolute, so a resend counts once; 0 leaves it)
-- Returns  1 if held, 0 if not
local each = require('shared.each')
local from_master = require('shared.from_master')
local last_at_least = require('shared.last_at_least')

return each(1, 3, function(lock, owner, lease, count)
  if redis.call('HEXISTS', lock, owner) == 0 then return from_master(lock, 0) end
  -- The stored count only informs, so a full server may refuse it.
  local counted = count ~= '0' and redis.pcall('HSET', lock, owner, count) == 0
  if lease == '0' then return counted and 1 or from_master(lock, 1) end
  last_at_least(lock, lease)
  return 1
end)
