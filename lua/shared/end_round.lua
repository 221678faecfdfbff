-- Lets a latch's waiters tell, however late they look, that it has been open. Only waiters create the key.
return function(rounds)
  if redis.call('EXISTS', rounds) == 1 then redis.call('INCR', rounds) end
end
