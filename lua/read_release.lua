-- Ends each read hold. The last living reader frees the lock and wakes a waiter.
-- KEYS     lock hash, the reader's hold key
-- ARGV     owner id, stamp of the hold key, prefix of the readers' hold keys, channel
-- Returns  how many clients were woken, -1 if this hold had ended (also after a resend),
--          -2 if released but the channel is forbidden
local announce = require('shared.announce')
local each = require('shared.each')
local NOT_HELD = -1
-- A reader that ends this much before the hash does is not the one that decides the hash's lease.
local CLEARLY_SOONER = 10

local function after_leaving(lock, own_lease, prefix, channel)
  local others, ends_sooner = redis.call('HLEN', lock) > 1, false
  if others then
    if own_lease < redis.call('PTTL', lock) - CLEARLY_SOONER or redis.call('HGET', lock, 'mode') ~= 'read' then
      return 0
    end
    others, ends_sooner = require('shared.fit_to_readers')(lock, prefix)
  end
  if not others then redis.call('DEL', lock) end
  return (ends_sooner or not others) and announce(channel, '0') or 0
end

return each(2, 4, function(lock, hold, owner, stamp, prefix, channel)
  if stamp ~= '1' and (redis.call('GET', hold) or stamp) ~= stamp then return NOT_HELD end
  local own_lease = redis.call('PTTL', hold)
  redis.call('DEL', hold)
  if redis.call('HDEL', lock, owner) == 0 then return NOT_HELD end
  local woken = after_leaving(lock, own_lease, prefix, channel)
  return own_lease >= 0 and woken or NOT_HELD
end)
