-- Leases permits from each semaphore that has enough. A resend finds its own ids, so it counts once.
-- KEYS     available permits; leased permits, id -> expiry in epoch ms
-- ARGV     claim from which the ids are made, permits, lease in ms, channel
-- Returns  -2 - permits left if granted, else the ms until the next one expires (-1 if none will)
local clock = require('shared.clock')
local each = require('shared.each')
local from_master = require('shared.string_from_master')
local permit_id = require('shared.permit_id')
local read_count = require('shared.read_count')
local GRANTED, REFUSED = -2, -1

return each(2, 4, function(counter, leases, claim, permits, lease, channel)
  local now, wanted = clock(), tonumber(permits)
  local available = read_count(counter) or 0
  local is_resend = redis.call('ZSCORE', leases, permit_id(claim, 1))
  if is_resend and require('shared.extend_permits')(leases, claim, wanted, lease, now) then return GRANTED end
  if available < wanted or is_resend then
    available = require('shared.reclaim_permits')(counter, leases, channel, now) or 0
  end
  if available < wanted then
    local expiry = tonumber(redis.call('ZRANGE', leases, '0', '0', 'WITHSCORES')[2]) or 0
    return from_master(counter, expiry > now and expiry - now or REFUSED)
  end

  local expiry, added = string.format('%d', now + lease), 0
  for index = 1, wanted do added = added + redis.call('ZADD', leases, expiry, permit_id(claim, index)) end
  available = redis.call('DECRBY', counter, added == wanted and permits or added)
  local time_to_live = redis.call('PTTL', counter)
  if time_to_live > 0 then redis.call('PEXPIRE', leases, string.format('%d', time_to_live)) end
  return GRANTED - available
end)
