-- Takes back a grant of each rate limiter that no caller received.
-- KEYS     settings hash, value, log, and this client's value, log and rate
-- ARGV     id of the grant, permits
-- Returns  0
local each = require('shared.each')
local window = require('shared.rate_window')

return window.close(each(6, 2, function(config, value, log, own_value, own_log, own_rate, id, permits)
  local state = window.open(config, value, log, own_value, own_log, own_rate)
  if redis.call('ZREM', state.log, window.member(id, tonumber(permits))) == 1 then
    state.available = math.min(state.available + permits, state.rate)
  end
  return 0
end))
