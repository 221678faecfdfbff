-- Takes each read lock that no writer holds or waits for. A resend finds its own owner, so it counts once.
-- KEYS     lock hash, the reader's hold key, waiting writer's mark
-- ARGV     owner id, lease in ms, stamp for the hold key: 1, or a rising number if the owner holds the write lock
-- Returns  -2 - room for further readers if granted, else the ms until the obstacle expires (-1 if it never does)
local create_lock = require('shared.create_lock')
local each = require('shared.each')
local from_master = require('shared.from_master')
local last_at_least = require('shared.last_at_least')
local GRANTED_WITH_ROOM, NO_KEY = -1000000, -2

return each(3, 3, function(lock, hold, mark, owner, lease, stamp)
  local remaining = redis.call('PTTL', lock)
  if stamp == '1' then
    local obstacle = remaining
    if remaining == NO_KEY or redis.call('HGET', lock, 'mode') == 'read' then obstacle = redis.call('PTTL', mark) end
    if obstacle ~= NO_KEY and redis.call('HEXISTS', lock, owner) == 0 then return from_master(lock, obstacle) end
  elseif redis.call('HEXISTS', lock, owner .. ':write') == 0 then
    return from_master(lock, { err = 'LEASELOST the write lock is no longer held' })
  end

  if not redis.call('SET', hold, stamp, 'NX', 'PX', lease) then
    if tonumber(redis.call('GET', hold)) < tonumber(stamp) then redis.call('SET', hold, stamp, 'PX', lease) end
    last_at_least(hold, lease)
  end
  if remaining == NO_KEY then
    create_lock(lock, owner, lease, 'mode', 'read')
  else
    redis.call('HSET', lock, owner, '1')
    if remaining < tonumber(lease) then redis.call('PEXPIRE', lock, lease) end
  end
  return GRANTED_WITH_ROOM
end)
