-- Frees each read-write lock that is in the given mode, whoever holds it, and wakes its waiters.
-- KEYS     lock hash
-- ARGV     `read`, `write` or `any`; channel
-- Returns  1 if it was freed, 0 if not
local announce_to_all = require('shared.announce_to_all')
local each = require('shared.each')
local from_master = require('shared.from_master')

return each(1, 2, function(lock, side, channel)
  local mode = redis.call('HGET', lock, 'mode')
  if not mode or (side ~= 'any' and side ~= mode) then return from_master(lock, 0) end
  redis.call('DEL', lock)
  announce_to_all(channel)
  return 1
end)
