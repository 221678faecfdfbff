-- Takes tokens from each bucket that has enough, for callers that wait. It must not be resent.
-- KEYS     bucket
-- ARGV     tokens, ns in which one comes back, burst size
-- Returns  -2 - tokens left if they were taken, else the ms until there are enough
local each = require('shared.each')
local take = require('shared.token_bucket')
local GRANTED = -2

return each(1, 3, function(...)
  local wait, left = take(...)
  return wait == 0 and GRANTED - left or wait
end)
