-- Keeps a client's places in each fair lock's queue, against our own pruning and against Java's.
-- KEYS     lock hash, waiter list, waiter deadlines, living clients
-- ARGV     client id, ms for which its places last
-- Returns  how many places it has
local clock = require('shared.clock')
local each = require('shared.each')
local queue = require('shared.fair_queue')

return each(4, 2, function(_, list, deadlines, clients, client, place_lease)
  -- Removing first also lets the writes below through on a full server.
  redis.call('ZREMRANGEBYSCORE', clients, '-inf', string.format('%d', (clock())))
  local places, java_waiters = 0, 0
  for _, waiter in ipairs(redis.call('LRANGE', list, '0', '-1')) do
    local its_client = queue.client_of(waiter)
    if not its_client then
      java_waiters = java_waiters + 1
    elseif its_client == client then
      places = places + 1
      redis.call('ZADD', deadlines, string.format('%d', queue.deadline_behind(java_waiters)), waiter)
    end
  end
  if places > 0 then queue.keep_alive(clients, client, place_lease) end
  return places
end)
