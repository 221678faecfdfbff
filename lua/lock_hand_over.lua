-- Passes each lock from its owner straight to the next one.
-- KEYS     lock hash, owner -> hold count
-- ARGV     old owner id, new owner id, new lease in ms
-- Returns  0 if the new owner holds it (also after a resend), -1 if neither does
local each = require('shared.each')
local hand_over = require('shared.hand_over')

return each(1, 3, hand_over)
