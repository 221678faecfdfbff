-- Creates a lock's hash, with one hold for `owner` and any further fields and values.
return function(lock, owner, lease, ...)
  redis.call('HSET', lock, owner, '1', ...)
  local expiring = redis.pcall('PEXPIRE', lock, lease)
  if expiring == 1 then return end
  redis.call('HDEL', lock, owner, ...) -- errors do not roll back, and a lock must never be left without an expiry
  error(expiring)
end
