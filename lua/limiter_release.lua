-- Gives permits back to each rate limiter early, out of its oldest grants. It must not be resent.
-- KEYS     settings hash, value, log, and this client's value, log and rate
-- ARGV     permits
-- Returns  0
local each = require('shared.each')
local window = require('shared.rate_window')

return window.close(each(6, 1, function(config, value, log, own_value, own_log, own_rate, permits)
  local state, owed = window.open(config, value, log, own_value, own_log, own_rate), tonumber(permits)
  state.is_used = true
  window.reclaim(state, math.huge)
  while owed > 0 do
    local member, score = unpack(redis.call('ZPOPMIN', state.log))
    if not member then break end
    local granted = window.permits_of(member)
    local returned = math.min(granted, owed)
    if returned < granted then
      redis.call('ZADD', state.log, score, window.member(string.sub(member, 2, -5), granted - returned))
    end
    owed, state.available = owed - returned, math.min(state.available + returned, state.rate)
  end
  return 0
end))
