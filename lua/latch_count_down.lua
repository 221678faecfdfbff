-- Counts each latch down, and at zero removes it and wakes its waiters. It must not be resent.
-- KEYS     remaining count, rounds ended while somebody waited
-- ARGV     channel
-- Returns  1 if that opened it, 0 if not
local announce = require('shared.announce')
local each = require('shared.each')
local end_round = require('shared.end_round')
local even_if_full = require('shared.even_if_full')
local from_master = require('shared.string_from_master')
local read_count = require('shared.read_count')

return each(2, 1, function(count, rounds, channel)
  local remaining = read_count(count)
  if not remaining then return from_master(count, 0) end
  if remaining > 1 then
    even_if_full('DECR', count)
    return 0
  end
  redis.call('DEL', count)
  end_round(rounds)
  announce(channel, '0')
  return 1
end)
