-- Returns the number that a key holds, or nil if there is no such key.
return function(key)
  local stored = redis.call('GET', key)
  if not stored then return nil end
  return tonumber(stored) or error({ err = 'WRONGTYPE the key does not hold a number' })
end
