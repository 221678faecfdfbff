-- Takes each fair lock that is free and has nobody ahead in its queue. Otherwise the owner may join the queue.
-- KEYS     lock hash, waiter list, waiter deadlines, living clients
-- ARGV     owner id, lease in ms, ms for which a place in the queue lasts (0 does not join), channel
-- Returns  -2 if granted, else the ms after which to look again (-1 if the holder has no expiry)
local create_lock = require('shared.create_lock')
local each = require('shared.each')
local from_master = require('shared.from_master')
local last_at_least = require('shared.last_at_least')
local GRANTED, NO_KEY = -2, -2
-- The head of a free lock's queue is about to take it, for a lease that nobody knows yet.
local WHILE_FREE = 100

return each(4, 4, function(lock, list, deadlines, clients, owner, lease, place_lease, channel)
  local remaining = redis.call('PTTL', lock)
  if remaining == NO_KEY and redis.call('EXISTS', list, deadlines) == 0 then
    create_lock(lock, owner, lease)
    return GRANTED
  end
  if remaining ~= NO_KEY and redis.call('HEXISTS', lock, owner) == 1 then
    last_at_least(lock, lease)
    return GRANTED
  end

  local queue = require('shared.fair_queue')
  local first, first_lives, dropped = queue.head(list, deadlines, clients, owner)
  if remaining == NO_KEY then
    if not first or first == owner then
      create_lock(lock, owner, lease)
      queue.serve_head(list, deadlines, clients, channel, owner, lease)
      return GRANTED
    end
    if dropped then queue.wake_head(list, deadlines, clients, channel) end
    remaining = math.min(first_lives, WHILE_FREE)
  end
  if place_lease == '0' then return from_master(lock, remaining) end
  queue.keep_alive(clients, queue.client_of(owner), place_lease)
  queue.join(list, deadlines, owner)
  return remaining
end)
