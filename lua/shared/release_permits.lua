-- Gives back the permits that a claim still has, and wakes the waiters.
-- Returns how many clients were woken, -1 if any permit was gone, -2 if the channel is forbidden.
local add_permits = require('shared.add_permits')
local permit_id = require('shared.permit_id')

return function(counter, leases, claim, permits, channel)
  local NOT_HELD, held, wanted = -1, 0, tonumber(permits)
  for index = 1, wanted do held = held + redis.call('ZREM', leases, permit_id(claim, index)) end
  if held == 0 then return NOT_HELD end
  local _, woken = add_permits(counter, held == wanted and permits or held, channel)
  return held == wanted and woken or NOT_HELD
end
