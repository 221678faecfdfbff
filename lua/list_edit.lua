-- Changes each list at an index.
-- KEYS     list
-- ARGV     'set', 'insert' or 'remove', index, value (unused by 'remove')
-- Returns  the item that was at the index ('' after 'insert')
local each = require('shared.each')

-- Redis inserts and removes only by value, so the place is marked with one that the list does not hold.
local function mark(list, index)
  local marker = 'kvlease:marker'
  while redis.call('LPOS', list, marker) do marker = redis.sha1hex(marker) end
  redis.call('LSET', list, index, marker)
  return marker
end

return each(1, 3, function(list, action, index, value)
  local before = redis.call('LINDEX', list, index)
  if not before then
    local size = redis.call('LLEN', list)
    if action ~= 'insert' or tonumber(index) ~= size then
      return redis.error_reply('INVALID index ' .. index .. ' is out of range for a size of ' .. size)
    end
    redis.call('RPUSH', list, value)
  elseif action == 'set' then
    redis.call('LSET', list, index, value)
  elseif action == 'remove' then
    redis.call('LREM', list, 1, mark(list, index))
  else
    local marker = mark(list, index)
    redis.call('LINSERT', list, 'AFTER', marker, before)
    redis.call('LSET', list, redis.call('LPOS', list, marker), value)
  end
  return action == 'insert' and '' or before
end)
