-- Adds permits to each semaphore, or takes some away, and wakes its waiters. It must not be resent.
-- KEYS     available permits
-- ARGV     change, 1 to leave a missing semaphore missing, channel
-- Returns  how many clients were woken, -1 if it was left missing, -2 if changed but the channel is forbidden
local add_permits = require('shared.add_permits')
local each = require('shared.each')
local from_master = require('shared.string_from_master')
local MISSING = -1

return each(1, 3, function(counter, change, only_if_exists, channel)
  if only_if_exists == '1' and redis.call('EXISTS', counter) == 0 then return from_master(counter, MISSING) end
  if change == '0' then return 0 end
  local _, woken = add_permits(counter, change, channel)
  return woken
end)
