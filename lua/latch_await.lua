-- Looks at each latch for its waiters.
-- KEYS     remaining count, rounds ended while somebody waited
-- ARGV     ms for which the rounds are remembered
-- Returns  -2 if it is open, else the number of rounds
local each = require('shared.each')
local even_if_full = require('shared.even_if_full')
local from_master = require('shared.string_from_master')
local last_at_least = require('shared.last_at_least')
local read_count = require('shared.read_count')
local OPEN = -2

return each(2, 1, function(count, rounds, memory)
  if (read_count(count) or 0) <= 0 then return from_master(count, OPEN) end
  local round = even_if_full('INCRBY', rounds, '0')
  last_at_least(rounds, memory)
  return round
end)
