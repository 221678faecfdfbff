-- Renews each claim that still has all of its permits.
-- KEYS     leased permits, id -> expiry in epoch ms
-- ARGV     claim, permits, least lease left in ms (0 only checks)
-- Returns  1 if held, 0 if not
local clock = require('shared.clock')
local each = require('shared.each')
local extend_permits = require('shared.extend_permits')
local from_master = require('shared.from_master')

return each(1, 3, function(leases, claim, permits, lease)
  return extend_permits(leases, claim, tonumber(permits), lease, clock()) and 1 or from_master(leases, 0)
end)
