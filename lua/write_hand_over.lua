-- Passes each write lock straight to the next writer, unless its owner goes on reading.
-- KEYS     lock hash
-- ARGV     old and new owner id with `:write`, new lease in ms, prefix of the readers' hold keys, channel
-- Returns  0 if the new owner holds it (also after a resend), -3 if it was released instead, -1 if neither holds it
local each = require('shared.each')
local hand_over = require('shared.hand_over')
local NOT_HELD, FREED_INSTEAD = -1, -3

return each(1, 5, function(lock, old_writer, new_writer, lease, prefix, channel)
  if redis.call('HLEN', lock) > 2 then
    local release_write = require('shared.release_write')
    if release_write(lock, old_writer, prefix, channel) ~= NOT_HELD then return FREED_INSTEAD end
  end
  return hand_over(lock, old_writer, new_writer, lease)
end)
