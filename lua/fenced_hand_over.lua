-- Passes each fenced lock from its owner straight to the next one, with the next token.
-- KEYS     lock hash, token counter
-- ARGV     old owner id, new owner id, new lease in ms
-- Returns  the new owner's token (also after a resend), -1 if neither holds the lock
local each = require('shared.each')
local fencing_token = require('shared.fencing_token')
local hand_over = require('shared.hand_over')
local NOT_HELD = -1

return each(2, 3, function(lock, counter, old_owner, new_owner, lease)
  local answer, is_new = hand_over(lock, old_owner, new_owner, lease)
  if answer == NOT_HELD then return answer end
  return fencing_token(lock, counter, is_new)
end)
