-- Frees each fair lock whoever holds it, and wakes the first waiter. A key of another type is left alone.
-- KEYS     lock hash, waiter list, waiter deadlines, living clients
-- ARGV     channel, 1 to delete the queue too
-- Returns  1 if it was held, 0 if not
local each = require('shared.each')
local queue = require('shared.fair_queue')

return each(4, 2, function(lock, list, deadlines, clients, channel, with_queue)
  redis.call('HLEN', lock)
  local removed = redis.call('DEL', lock)
  queue.wake_head(list, deadlines, clients, channel)
  if with_queue == '1' then redis.call('UNLINK', list, deadlines, clients) end
  return removed
end)
