-- Takes tokens from each bucket that has enough. It must not be resent.
-- KEYS     bucket
-- ARGV     tokens, ns in which one comes back, burst size
-- Returns  the tokens left if they were taken, else {tokens left, ms until there are enough}
local each = require('shared.each')
local take = require('shared.token_bucket')

return each(1, 3, function(...)
  local wait, left = take(...)
  return wait == 0 and left or { left, wait }
end)
