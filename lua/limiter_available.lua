-- Counts the permits that each rate limiter has now.
-- KEYS     settings hash, value, log, and this client's value, log and rate
-- Returns  that count
local each = require('shared.each')
local window = require('shared.rate_window')

return window.close(each(6, 0, function(...)
  local state = window.open(...)
  window.reclaim(state, math.huge)
  return math.max(state.available, 0)
end))
