-- A rate limiter's sliding window. `value` has the permits available and `log` one member for each grant, scored with
-- its time; together they make up the rate. Each limiter is read once and written once, however many requests it has.
local clock = require('shared.clock')
local CHUNK_TEXT = '1000' -- a number would be formatted for every command
local CHUNK = tonumber(CHUNK_TEXT)
local window, opened = { clock = clock, CHUNK = CHUNK }, {}

function window.member(id, permits)
  return string.char(#id) .. id .. struct.pack('I4', permits)
end

function window.permits_of(member)
  return (struct.unpack('I4', member, string.byte(member) + 2))
end

local function sum(members)
  local permits = 0
  for i = 1, #members do permits = permits + window.permits_of(members[i]) end
  return permits
end

-- Below zero after the rate has been lowered.
function window.rebuild(state)
  state.available = state.rate
  for from = 0, redis.call('ZCARD', state.log) - 1, CHUNK do
    state.available = state.available - sum(redis.call('ZRANGE', state.log, from, from + CHUNK - 1))
  end
end

-- Takes back one chunk of the grants that have left the window, and further ones until `wanted` permits are available.
function window.reclaim(state, wanted)
  local edge = string.format('%d', clock() - state.interval)
  while not state.is_clean do
    local old = redis.call('ZRANGEBYSCORE', state.log, '-inf', edge, 'LIMIT', '0', CHUNK_TEXT)
    if #old > 0 then redis.call('ZREMRANGEBYRANK', state.log, '0', #old - 1) end
    state.available, state.is_clean = state.available + sum(old), #old < CHUNK
    if state.available >= wanted then break end
  end
  if state.available > state.rate then window.rebuild(state) end
end

function window.open(config, value, log, own_value, own_log, own_rate)
  if opened[config] then return opened[config] end
  local settings = redis.call('HMGET', config, 'rate', 'interval', 'type', 'keepAliveTime')
  local rate, interval, is_own = tonumber(settings[1]), tonumber(settings[2]), settings[3] == '1'
  if not (rate and interval and settings[3]) then
    error({ err = 'NOTCONFIGURED it has no rate; call trySetRate or setRate first' })
  end
  local state = { rate = rate, interval = interval, keep_alive = tonumber(settings[4]) or 0, value = value, log = log }
  if is_own then state.value, state.log, state.own_rate = own_value, own_log, own_rate end
  state.stored = tonumber(redis.call('GET', state.value))
  state.available = state.stored
  -- Whoever changes the rate cannot reach other clients' values, so each notes the rate that it was counted from.
  if not state.stored or (is_own and tonumber(redis.call('GET', own_rate)) ~= rate) then window.rebuild(state) end
  opened[config] = state
  return state
end

local function save(config, state)
  if state.available ~= (state.stored or state.rate) then
    redis.call('SET', state.value, string.format('%d', state.available), 'KEEPTTL')
  end
  if state.is_used and state.keep_alive > 0 then
    redis.call('PEXPIRE', config, string.format('%d', state.keep_alive))
  end
  -- Shared usage cannot expire by itself, because Java adds grants to it without moving the expiry.
  local life = state.own_rate and state.interval or redis.call('PTTL', config)
  if life <= 0 then return end
  life = string.format('%d', life + 2) -- a grant's score is rounded up
  redis.call('PEXPIRE', state.log, life)
  redis.call('PEXPIRE', state.value, life)
  if state.own_rate then redis.call('SET', state.own_rate, string.format('%d', state.rate), 'PX', life) end
end

-- Writes every opened limiter back, and returns `results`. A server that refuses this has refused their grants too.
function window.close(results)
  for config, state in pairs(opened) do pcall(save, config, state) end
  opened = {}
  return results
end

return window
