-- Arms each latch that is open.
-- KEYS     remaining count, rounds ended while somebody waited
-- ARGV     count, channel
-- Returns  1 if it was open, 0 if not
local announce = require('shared.announce')
local each = require('shared.each')
local end_round = require('shared.end_round')
local from_master = require('shared.string_from_master')
local read_count = require('shared.read_count')

return each(2, 2, function(count, rounds, initial, channel)
  if read_count(count) then return from_master(count, 0) end
  if initial == '0' then return from_master(count, 1) end
  redis.call('SET', count, initial)
  end_round(rounds) -- Java may have been the one that counted to zero
  announce(channel, '1')
  return 1
end)
