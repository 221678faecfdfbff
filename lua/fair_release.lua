-- Takes an owner off each fair lock, whether it holds it or waits for it. Wakes a waiter whose turn is next.
-- KEYS     lock hash, waiter list, waiter deadlines, living clients
-- ARGV     owner id, channel
-- Returns  0 if it held the lock, -1 if not (also after a resend)
local each = require('shared.each')
local FREED, NOT_HELD = 0, -1

return each(4, 2, function(lock, list, deadlines, clients, owner, channel)
  local held = redis.call('HDEL', lock, owner) == 1
  if redis.call('EXISTS', list, deadlines) > 0 then
    local queue = require('shared.fair_queue')
    local was_next = held or redis.call('LINDEX', list, '0') == owner
    if not held then queue.leave(list, deadlines, clients, owner) end
    if was_next or redis.call('EXISTS', lock) == 0 then queue.wake_head(list, deadlines, clients, channel) end
  end
  return held and FREED or NOT_HELD
end)
