-- Removes each entry.
-- KEYS     hash
-- ARGV     field
-- Returns  its value, or nil
local each = require('shared.each')

return each(1, 1, function(map, field)
  local before = redis.call('HGET', map, field)
  redis.call('HDEL', map, field)
  return before
end)
