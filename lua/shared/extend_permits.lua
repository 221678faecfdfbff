-- Returns whether a claim still has all of its permits. If so, they last at least `lease` ms from `now` afterwards.
local even_if_full = require('shared.even_if_full')
local permit_id = require('shared.permit_id')

return function(leases, claim, permits, lease, now)
  for index = 1, permits do
    if (tonumber(redis.call('ZSCORE', leases, permit_id(claim, index))) or 0) <= now then return false end
  end
  local expiry = string.format('%d', now + lease)
  for index = 1, permits do even_if_full('ZADD', leases, 'XX', 'GT', expiry, permit_id(claim, index)) end
  return true
end
