-- Reads, and can first replace, the lease of one permit of each semaphore.
-- KEYS     leased permits, id -> expiry in epoch ms
-- ARGV     id, new lease in ms (0 leaves it)
-- Returns  the ms left, -1 if it never expires, 0 if it is unknown or has expired
local clock = require('shared.clock')
local each = require('shared.each')
local even_if_full = require('shared.even_if_full')
local from_master = require('shared.from_master')
local NEVER = 922337203685477

return each(1, 2, function(leases, id, lease)
  local now, expiry = clock(), tonumber(redis.call('ZSCORE', leases, id)) or 0
  if expiry <= now then return from_master(leases, 0) end
  if lease == '0' then return from_master(leases, expiry == NEVER and -1 or expiry - now) end
  even_if_full('ZADD', leases, string.format('%d', now + lease), id)
  return tonumber(lease)
end)
