-- Removes each latch, which opens it.
-- KEYS     remaining count, rounds ended while somebody waited
-- ARGV     channel
-- Returns  1 if it existed, 0 if not
local announce = require('shared.announce')
local each = require('shared.each')
local end_round = require('shared.end_round')

return each(2, 1, function(count, rounds, channel)
  if redis.call('DEL', count) == 0 then return 0 end
  end_round(rounds)
  announce(channel, '0')
  return 1
end)
