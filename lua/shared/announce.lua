-- Wakes an object's waiters. Returns how many clients heard it, or -2 if the channel is forbidden.
-- On a cluster with sharded pub/sub, the command to use follows the arguments of the last request.
return function(channel, payload)
  local heard = redis.pcall(ARGV[#ARGV] == 'SPUBLISH' and 'SPUBLISH' or 'PUBLISH', channel, payload)
  return type(heard) == 'number' and heard or -2
end
