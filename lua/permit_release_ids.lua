-- Gives back permits by id, whoever took them: all, or none if any is unknown or has expired. It must not be resent.
-- KEYS     available permits, leased permits
-- ARGV     ids of 16 bytes each, joined; channel
-- Returns  how many were given back
local add_permits = require('shared.add_permits')
local clock = require('shared.clock')
local each = require('shared.each')
local reclaim_permits = require('shared.reclaim_permits')

return each(2, 2, function(counter, leases, ids, channel)
  reclaim_permits(counter, leases, channel, clock())
  for at = 1, #ids, 16 do
    if not redis.call('ZSCORE', leases, string.sub(ids, at, at + 15)) then return 0 end
  end
  local released = 0
  for at = 1, #ids, 16 do released = released + redis.call('ZREM', leases, string.sub(ids, at, at + 15)) end
  if released > 0 then add_permits(counter, released, channel) end
  return released
end)
