-- Makes a key last at least `lease` ms, and returns how long it has. It always writes, so that a WAIT after it has
-- something to wait for.
return function(key, lease)
  local longest = math.max(redis.call('PTTL', key), tonumber(lease))
  redis.call('PEXPIRE', key, string.format('%d', longest))
  return longest
end
