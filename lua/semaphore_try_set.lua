-- Creates each semaphore that does not exist, and wakes its waiters.
-- KEYS     available permits
-- ARGV     permits, time to live in ms (0 for none), channel
-- Returns  1 if it was created, 0 if not
local announce = require('shared.announce')
local each = require('shared.each')
local from_master = require('shared.string_from_master')
local read_count = require('shared.read_count')

return each(1, 3, function(counter, permits, time_to_live, channel)
  if read_count(counter) then return from_master(counter, 0) end
  if time_to_live == '0' then
    redis.call('SET', counter, permits)
  else
    redis.call('SET', counter, permits, 'PX', time_to_live)
  end
  announce(channel, permits)
  return 1
end)
