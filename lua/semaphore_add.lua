-- Adds permits to each semaphore, or takes some away, and wakes its waiters. It must not be resent.
-- KEYS     available permits
-- ARGV     change, 1 to leave a missing semaphore missing, channel
-- Returns  1, or 0 if it was left missing
local add_permits = require('shared.add_permits')
local each = require('shared.each')
local from_master = require('shared.string_from_master')

return each(1, 3, function(counter, change, only_if_exists, channel)
  if only_if_exists == '1' and redis.call('EXISTS', counter) == 0 then return from_master(counter, 0) end
  if change ~= '0' then add_permits(counter, change, channel) end
  return 1
end)
