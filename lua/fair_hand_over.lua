-- Passes each fair lock straight to the next owner if nobody is ahead of that one, and otherwise frees it.
-- KEYS     lock hash, waiter list, waiter deadlines, living clients
-- ARGV     old owner id, new owner id, new lease in ms, channel
-- Returns  0 if the new owner holds it (also after a resend), -3 if it was freed instead, -1 if neither holds it
local each = require('shared.each')
local hand_over = require('shared.hand_over')
local queue = require('shared.fair_queue')
local FREED_INSTEAD = -3

return each(4, 4, function(lock, list, deadlines, clients, old_owner, new_owner, lease, channel)
  local first = queue.head(list, deadlines, clients, new_owner)
  if first and first ~= new_owner and redis.call('HDEL', lock, old_owner) == 1 then
    queue.wake_head(list, deadlines, clients, channel)
    return FREED_INSTEAD
  end
  local answer, is_new = hand_over(lock, old_owner, new_owner, lease)
  if is_new and first then queue.serve_head(list, deadlines, clients, channel, new_owner, lease) end
  return answer
end)
