-- Records a re-entry, or an unlock that leaves holds. It never creates a key or shortens a lease.
-- KEYS[i]  lock hash, owner -> hold count
-- ARGV     for each lock: owner id, hold count (absolute, so a resend counts once), least lease left in ms
-- Returns  for each lock: 1 if held, 0 if not, or an error
local from_master = require('shared.from_master')
local last_at_least = require('shared.last_at_least')
local call = redis.pcall

local function recount(lock, owner, count, lease)
  local held = call('HEXISTS', lock, owner)
  if held ~= 1 then return from_master(lock, held) end
  call('HSET', lock, owner, count) -- the stored count only informs, so a full server may refuse it
  if lease == '0' then return from_master(lock, held) end
  return last_at_least(lock, lease)
end

local results = {}
for i = 1, #KEYS do
  results[i] = recount(KEYS[i], ARGV[3 * i - 2], ARGV[3 * i - 1], ARGV[3 * i])
end
return results
