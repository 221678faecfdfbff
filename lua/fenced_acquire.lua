-- Takes each fenced lock that is free, with the next token.
-- KEYS     lock hash, token counter
-- ARGV     owner id, lease in ms
-- Returns  -2 - token if granted, else the holder's remaining ms (-1 if it has no expiry)
local each = require('shared.each')
local fencing_token = require('shared.fencing_token')
local try_lock = require('shared.try_lock')
local GRANTED = -2

return each(2, 2, function(lock, counter, owner, lease)
  local answer, is_new = try_lock(lock, owner, lease)
  if answer ~= GRANTED then return answer end
  return GRANTED - fencing_token(lock, counter, is_new)
end)
