-- The waiters of a fair lock. `list` has their order, and `deadlines` the time at which Java drops each.
-- Our own waiters have owner ids like <client>:q<number>, and live as long as their client does in `clients`.
local announce = require('shared.announce')
local clock = require('shared.clock')
-- What Java takes off every deadline whenever one of its waiters goes.
local JAVA_WAIT = 300000
local queue = {}

function queue.client_of(owner)
  return string.match(owner, '^(.*):q%d+$')
end

-- A deadline that outlasts the Java waiters ahead.
function queue.deadline_behind(java_waiters)
  return clock() + JAVA_WAIT * (java_waiters + 1)
end

function queue.leave(list, deadlines, clients, owner)
  redis.call('ZREM', deadlines, owner)
  redis.call('LREM', list, '1', owner)
  if redis.call('EXISTS', list) == 0 then redis.call('DEL', deadlines, clients) end
end

-- Only a client's first waiter asks for the lock, so its client's places ahead of its own are nobody's.
-- A caller without a place proves nothing: its request may be late or resent.
local function is_stray(deadlines, client, caller)
  return caller and client == queue.client_of(caller) and redis.call('ZSCORE', deadlines, caller)
end

-- Drops dead waiters and strays from the front. `caller` is the owner that asks for the lock, if any does.
-- Returns the first living waiter, the ms until it would count as dead, and whether any were dropped.
function queue.head(list, deadlines, clients, caller)
  local dropped = false
  while true do
    local first = redis.call('LINDEX', list, '0')
    if not first or first == caller then return first, 0, dropped end
    local client, lives_until = queue.client_of(first), nil
    if not client then
      lives_until = redis.call('ZSCORE', deadlines, first)
    elseif not is_stray(deadlines, client, caller) then
      lives_until = redis.call('ZSCORE', clients, client)
    end
    local left = (tonumber(lives_until) or 0) - clock()
    if left > 0 then return first, left, dropped end
    queue.leave(list, deadlines, clients, first)
    dropped = true
  end
end

function queue.wake_head(list, deadlines, clients, channel)
  local first = queue.head(list, deadlines, clients)
  if first then announce(channel .. ':' .. first, '0') end
end

-- The head has been granted the lock. Its successor must learn of a lease that ends before it would look again.
function queue.serve_head(list, deadlines, clients, channel, owner, lease)
  queue.leave(list, deadlines, clients, owner)
  if tonumber(lease) < 5000 then queue.wake_head(list, deadlines, clients, channel) end
end

local function deadline_at_tail(list, deadlines)
  local last = redis.call('LINDEX', list, '-1')
  if not last or queue.client_of(last) then
    return math.max(queue.deadline_behind(0), last and tonumber(redis.call('ZSCORE', deadlines, last)) or 0)
  end
  local java_waiters = 0
  for _, waiter in ipairs(redis.call('LRANGE', list, '0', '-1')) do
    if not queue.client_of(waiter) then java_waiters = java_waiters + 1 end
  end
  return queue.deadline_behind(java_waiters)
end

function queue.join(list, deadlines, owner)
  redis.call('ZADD', deadlines, 'NX', string.format('%d', deadline_at_tail(list, deadlines)), owner)
  if not redis.call('LPOS', list, owner) then redis.call('RPUSH', list, owner) end
end

function queue.keep_alive(clients, client, lease)
  redis.call('ZADD', clients, string.format('%d', clock() + lease), client)
  if redis.call('PTTL', clients) < tonumber(lease) then redis.call('PEXPIRE', clients, lease) end
end

return queue
