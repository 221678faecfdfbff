-- Wakes every waiter of a read-write lock. In Java `1` wakes all who are asleep, and `0` one that is about to be.
local announce = require('shared.announce')

return function(channel)
  local heard = announce(channel, '1')
  announce(channel, '0')
  return heard
end
