-- Changes a semaphore's count, and returns the new one and how many clients were woken.
-- Java wakes as many threads as the message says, and cannot take a negative number.
local announce = require('shared.announce')
local even_if_full = require('shared.even_if_full')

return function(counter, change, channel)
  local available = even_if_full('INCRBY', counter, change)
  local wakes = available > 0 and tonumber(change) > 0
  return available, wakes and announce(channel, string.format('%d', available)) or 0
end
