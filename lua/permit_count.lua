-- Counts the permits of each semaphore, after giving it the expired ones back.
-- KEYS     available permits, leased permits
-- ARGV     `available`, `acquired` or `all`; channel
-- Returns  that count
local clock = require('shared.clock')
local each = require('shared.each')
local reclaim_permits = require('shared.reclaim_permits')

return each(2, 2, function(counter, leases, which, channel)
  local available = reclaim_permits(counter, leases, channel, clock()) or 0
  if which == 'available' then return available end
  return redis.call('ZCARD', leases) + (which == 'all' and available or 0)
end)
