-- Passes each claim's permits straight to the next claim, unless the semaphore has been reduced and is owed them.
-- KEYS     available permits; leased permits, id -> expiry in epoch ms
-- ARGV     old claim, new claim, permits, new lease in ms, channel
-- Returns  0 if the new claim has them (also after a resend), -3 if they were released instead, -1 if neither has them
local clock = require('shared.clock')
local each = require('shared.each')
local permit_id = require('shared.permit_id')
local read_count = require('shared.read_count')
local HANDED_OVER, NOT_HELD, FREED_INSTEAD = 0, -1, -3

local function has_all(leases, claim, permits)
  for index = 1, permits do
    if not redis.call('ZSCORE', leases, permit_id(claim, index)) then return false end
  end
  return true
end

return each(2, 5, function(counter, leases, old_claim, new_claim, permits, lease, channel)
  local now, wanted = clock(), tonumber(permits)
  if has_all(leases, old_claim, wanted) and (read_count(counter) or -1) >= 0 then
    local expiry = string.format('%d', now + lease)
    for index = 1, wanted do
      -- Write first: an empty set would vanish, and lose its expiry.
      redis.call('ZADD', leases, expiry, permit_id(new_claim, index))
      redis.call('ZREM', leases, permit_id(old_claim, index))
    end
    return HANDED_OVER
  end
  if require('shared.extend_permits')(leases, new_claim, wanted, lease, now) then return HANDED_OVER end
  local released = require('shared.release_permits')(counter, leases, old_claim, permits, channel)
  return released == NOT_HELD and NOT_HELD or FREED_INSTEAD
end)
