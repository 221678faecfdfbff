-- Makes a lock's lease last at least `lease` ms. It always writes, so that a WAIT after it has something to wait for.
return function(lock, lease)
  local remaining = redis.call('PTTL', lock)
  return redis.pcall('PEXPIRE', lock, remaining > tonumber(lease) and string.format('%d', remaining) or lease)
end
