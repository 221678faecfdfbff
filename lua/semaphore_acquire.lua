-- Takes permits from each semaphore that has enough. It must not be resent.
-- KEYS     available permits
-- ARGV     permits to take
-- Returns  -2 - permits left if granted, else -1
local each = require('shared.each')
local from_master = require('shared.string_from_master')
local read_count = require('shared.read_count')
local GRANTED, REFUSED = -2, -1

return each(1, 1, function(counter, permits)
  if (read_count(counter) or -1) < tonumber(permits) then return from_master(counter, REFUSED) end
  return GRANTED - redis.call('DECRBY', counter, permits)
end)
