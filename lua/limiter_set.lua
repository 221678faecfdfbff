-- Sets the rate of each limiter.
-- KEYS     settings hash, value, log, and this client's value, log and rate
-- ARGV     rate, interval in ms, type (0 overall, 1 per client), keep-alive time in ms (0 for none),
--          `new` (only if it has no rate), `reset` (and forget its grants) or `update` (only if it has one; keep them)
-- Returns  1 if it was set, 0 if not
local each = require('shared.each')
local from_master = require('shared.from_master')
local window = require('shared.rate_window')

return each(6, 5, function(config, value, log, own_value, own_log, own_rate, rate, interval, kind, keep_alive, mode)
  local exists = redis.call('HEXISTS', config, 'type') == 1
  if mode == (exists and 'new' or 'update') then return from_master(config, 0) end
  local had_keep_alive = (tonumber(redis.call('HGET', config, 'keepAliveTime')) or 0) > 0
  redis.call('HSET', config, 'rate', rate, 'interval', interval, 'type', kind, 'keepAliveTime', keep_alive)
  if keep_alive ~= '0' then
    redis.call('PEXPIRE', config, keep_alive)
  elseif had_keep_alive then
    for _, key in ipairs({ config, value, log }) do redis.call('PERSIST', key) end
  end
  if mode == 'update' then
    window.rebuild(window.open(config, value, log, own_value, own_log, own_rate))
    window.close()
  else
    redis.call('UNLINK', value, log, own_value, own_log, own_rate)
  end
  return 1
end)
