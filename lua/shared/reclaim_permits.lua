-- Gives a semaphore its expired permits back, and returns how many are available, or nil if it does not exist.
local add_permits = require('shared.add_permits')
local read_count = require('shared.read_count')

return function(counter, leases, channel, now)
  local available = read_count(counter)
  if not available then return nil end
  local expired = redis.call('ZREMRANGEBYSCORE', leases, '-inf', string.format('%d', now))
  if expired == 0 then return available end
  return (add_permits(counter, expired, channel))
end
