-- Takes each write lock that is free. A writer that waits for readers leaves a mark, which keeps new readers out.
-- KEYS     lock hash, waiting writer's mark
-- ARGV     owner id with `:write`, lease in ms, client id, ms for which the mark lasts (0 leaves none)
-- Returns  -2 if granted, else the hash's remaining ms (-1 if it has no expiry)
local each = require('shared.each')
local try_lock = require('shared.try_lock')
local GRANTED = -2

return each(2, 4, function(lock, mark, writer, lease, client, mark_lease)
  local answer = try_lock(lock, writer, lease, 'mode', 'write')
  if answer == GRANTED then
    redis.call('DEL', mark)
  elseif mark_lease ~= '0' and redis.call('HGET', lock, 'mode') == 'read' then
    redis.call('SET', mark, client, 'PX', mark_lease)
  end
  return answer
end)
