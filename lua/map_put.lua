-- Writes each entry whose condition holds.
-- KEYS     hash
-- ARGV     field, value, when to write ('always', or if the field is 'absent' or 'present')
-- Returns  the value before, or nil
local each = require('shared.each')

return each(1, 3, function(map, field, value, when)
  local before = redis.call('HGET', map, field)
  if when == 'always' or when == (before and 'present' or 'absent') then redis.call('HSET', map, field, value) end
  return before
end)
