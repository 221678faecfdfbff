-- Gives back the permits that each claim still has, and wakes the waiters.
-- KEYS     available permits, leased permits
-- ARGV     claim, permits, channel
-- Returns  how many clients were woken, -1 if any permit was gone (also after a resend),
--          -2 if released but the channel is forbidden
local add_permits = require('shared.add_permits')
local each = require('shared.each')
local permit_id = require('shared.permit_id')
local NOT_HELD = -1

return each(2, 3, function(counter, leases, claim, permits, channel)
  local held = 0
  for index = 1, tonumber(permits) do held = held + redis.call('ZREM', leases, permit_id(claim, index)) end
  if held == 0 then return NOT_HELD end
  local _, woken = add_permits(counter, string.format('%d', held), channel)
  return held == tonumber(permits) and woken or NOT_HELD
end)
