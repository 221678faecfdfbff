-- Takes tokens from a bucket if it has enough. All that is stored is the time at which it will be full again, in
-- epoch ns, and the key expires then. `cost` is the ns in which one token comes back.
-- Returns the ms until the tokens are there (0 if they were taken), and how many are left.
local clock = require('shared.clock')

local function store(bucket, debt)
  local now_ms, now_ns = clock()
  local ms = math.floor((now_ns + debt) / 1e6)
  redis.call('SET', bucket, string.format('%d%06d', now_ms + ms, now_ns + debt - ms * 1e6),
             'PXAT', string.format('%d', now_ms + ms + 1))
end

return function(bucket, tokens, cost, burst)
  local wanted, most = tonumber(tokens), tonumber(burst)
  if wanted > most then
    error({ err = 'INVALID ' .. tokens .. ' tokens are more than its burst of ' .. burst })
  end
  local full_at, debt = redis.call('GET', bucket), 0
  cost = tonumber(cost)
  local capacity = most * cost
  if full_at then
    -- In two parts, because Lua's numbers cannot hold the whole.
    local ms, ns = tonumber(string.sub(full_at, 1, -7)), tonumber(string.sub(full_at, -6))
    if not (ms and ns and #full_at == 19) then error({ err = 'WRONGTYPE the key does not hold a token bucket' }) end
    local now_ms, now_ns = clock()
    debt = math.max((ms - now_ms) * 1e6 + ns - now_ns, 0)
  end
  if debt > capacity then -- the limit has changed, or the clock has gone back
    debt = capacity
    store(bucket, debt)
  end
  local owed = debt + wanted * cost
  if owed > capacity then
    local wait = require('shared.string_from_master')(bucket, math.ceil((owed - capacity) / 1e6))
    return wait, math.floor((capacity - debt) / cost)
  end
  if owed > debt then store(bucket, owed) end
  return 0, math.floor((capacity - owed) / cost)
end
