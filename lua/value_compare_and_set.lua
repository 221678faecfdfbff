-- Sets or deletes each string that is as expected.
-- KEYS     string
-- ARGV     what to expect ('value', 'nothing' or 'either'), that value,
--          what to leave ('value' or 'nothing'), that value
-- Returns  1 if it was as expected, 0 if not
local each = require('shared.each')

return each(1, 4, function(key, expects, expected, leaves, update)
  local stored = redis.call('GET', key)
  if stored then
    if expects == 'nothing' or stored ~= expected then return 0 end
  elseif expects == 'value' then
    return 0
  end
  if leaves == 'value' then redis.call('SET', key, update) else redis.call('DEL', key) end
  return 1
end)
