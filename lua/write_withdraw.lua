-- Removes a client's mark from each read-write lock, because none of its writers waits any more.
-- KEYS     waiting writer's mark
-- ARGV     client id, channel
-- Returns  0
local announce = require('shared.announce')
local each = require('shared.each')

return each(1, 2, function(mark, client, channel)
  if redis.call('GET', mark) == client then
    redis.call('DEL', mark)
    announce(channel, '0')
  end
  return 0
end)
