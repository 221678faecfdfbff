-- Counts the permits that each rate limiter has now.
-- KEYS     settings hash, value, log, this client's value, this client's log
-- Returns  that count
local each = require('shared.each')
local window = require('shared.rate_window')

return window.close(each(5, 0, function(...)
  local state = window.open(...)
  window.reclaim(state, math.huge)
  return math.max(state.available, 0)
end))
