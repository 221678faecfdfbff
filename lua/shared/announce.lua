-- Tells a lock's waiters that it is free, and returns how many clients heard it, or nil if the channel is forbidden.
-- On a cluster with sharded pub/sub, the command to use follows the arguments of the last lock.
return function(channel, arguments_per_lock)
  local heard = redis.pcall(ARGV[#KEYS * arguments_per_lock + 1] or 'PUBLISH', channel, '0')
  return type(heard) == 'number' and heard or nil
end
