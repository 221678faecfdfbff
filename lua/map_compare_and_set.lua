-- Sets or removes each entry that exists and is as expected.
-- KEYS     hash
-- ARGV     field, what to expect ('value' or 'anything'), that value, what to leave ('value' or 'nothing'), that value
-- Returns  1 if it was as expected, 0 if not
local each = require('shared.each')

return each(1, 5, function(map, field, expects, expected, leaves, update)
  if expects == 'value' then
    if redis.call('HGET', map, field) ~= expected then return 0 end
  elseif redis.call('HEXISTS', map, field) == 0 then
    return 0
  end
  if leaves == 'value' then redis.call('HSET', map, field, update) else redis.call('HDEL', map, field) end
  return 1
end)
