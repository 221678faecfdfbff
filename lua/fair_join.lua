-- Puts waiters of one client at the end of each fair lock's queue. One that is there already keeps its place.
-- KEYS     lock hash, waiter list, waiter deadlines, living clients
-- ARGV     client id, ms for which its places last, owner ids separated by spaces
-- Returns  0
local each = require('shared.each')
local queue = require('shared.fair_queue')

return each(4, 3, function(_, list, deadlines, clients, client, place_lease, owners)
  queue.keep_alive(clients, client, place_lease)
  for owner in string.gmatch(owners, '%S+') do queue.join(list, deadlines, owner) end
  return 0
end)
