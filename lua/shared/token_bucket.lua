-- Takes tokens from a bucket if it has enough. All that is stored is the time at which it will be full again, in
-- epoch ns, and the key expires then. `cost` is the ns in which one token comes back.
-- Returns the ms until the tokens are there (0 if they were taken), and how many are left.
local clock = require('shared.clock')

return function(bucket, tokens, cost, burst)
  if tonumber(tokens) > tonumber(burst) then
    error({ err = 'INVALID ' .. tokens .. ' tokens are more than its burst of ' .. burst })
  end
  local now_ms, now_ns = clock()
  local full_at, debt = redis.call('GET', bucket), 0
  cost = tonumber(cost)
  local capacity = burst * cost
  if full_at then
    -- In two parts, because Lua's numbers cannot hold the whole.
    local ms, ns = tonumber(string.sub(full_at, 1, -7)), tonumber(string.sub(full_at, -6))
    if not (ms and ns) then error({ err = 'WRONGTYPE the key does not hold a token bucket' }) end
    debt = math.max(math.min((ms - now_ms) * 1e6 + ns - now_ns, capacity), 0)
  end
  local owed = debt + tokens * cost
  if owed > capacity then return math.ceil((owed - capacity) / 1e6), math.floor((capacity - debt) / cost) end
  if owed > debt then
    local ms = math.floor((now_ns + owed) / 1e6)
    redis.call('SET', bucket, string.format('%d%06d', now_ms + ms, now_ns + owed - ms * 1e6),
               'PX', string.format('%d', ms + 1))
  end
  return 0, math.floor((capacity - owed) / cost)
end
