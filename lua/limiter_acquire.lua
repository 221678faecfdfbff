-- Takes permits from each rate limiter that has enough. A resend finds its own grant, so it counts once.
-- KEYS     settings hash, value, log, and this client's value, log and rate
-- ARGV     id of the grant, permits
-- Returns  -2 - permits left if granted, else the ms after which to try again
local each = require('shared.each')
local from_master = require('shared.from_master')
local window = require('shared.rate_window')
local GRANTED = -2

-- Returns nil if the log is empty.
local function time_until(state, wanted)
  local missing, returns_at = wanted - state.available, nil
  local oldest = redis.call('ZRANGE', state.log, '0', math.min(missing, window.CHUNK) - 1, 'WITHSCORES')
  for i = 1, #oldest, 2 do
    missing, returns_at = missing - window.permits_of(oldest[i]), oldest[i + 1] + state.interval
    if missing <= 0 then break end
  end
  return returns_at and math.max(returns_at - window.clock(), 1)
end

return window.close(each(6, 2, function(config, value, log, own_value, own_log, own_rate, id, permits)
  local state, wanted = window.open(config, value, log, own_value, own_log, own_rate), tonumber(permits)
  if wanted > state.rate then
    return { err = string.format('INVALID %d permits are more than its rate of %d', wanted, state.rate) }
  end
  state.is_used = true
  window.reclaim(state, wanted)
  local member = window.member(id, wanted)
  if state.available < wanted then
    if redis.call('ZSCORE', state.log, member) then return GRANTED end
    local wait = time_until(state, wanted)
    -- A waiter must come back in time to keep the limiter alive.
    if wait and state.keep_alive > 0 then wait = math.min(wait, math.ceil(state.keep_alive / 2)) end
    if wait then return from_master(config, wait) end
    state.available = state.rate
  end
  -- Rounded up, so that the grant stays for a whole interval.
  state.score = state.score or string.format('%d', window.clock() + 1)
  if redis.call('ZADD', state.log, 'NX', state.score, member) == 1 then state.available = state.available - wanted end
  return GRANTED - state.available
end))
