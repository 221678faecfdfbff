-- Sets each semaphore's total of permits, leased ones included, and wakes its waiters.
-- KEYS     available permits, leased permits
-- ARGV     total, channel
-- Returns  1
local add_permits = require('shared.add_permits')
local each = require('shared.each')
local read_count = require('shared.read_count')

return each(2, 2, function(counter, leases, total, channel)
  add_permits(counter, string.format('%d', total - redis.call('ZCARD', leases) - (read_count(counter) or 0)), channel)
  return 1
end)
