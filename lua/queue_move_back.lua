-- Takes an item that was moved for a consumer who has left, and puts it back where it came from.
-- KEYS     source list, destination list
-- ARGV     item
-- Returns  1, or 0 if somebody has taken it from the destination meanwhile
local each = require('shared.each')

return each(2, 1, function(source, destination, item)
  local removed = redis.call('LREM', destination, '1', item)
  if removed == 1 then redis.call('RPUSH', source, item) end
  return removed
end)
