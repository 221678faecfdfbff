-- Returns `answer`, or the READONLY error on a replica, which runs any script that happens not to write.
-- No lock has an empty owner id, so the write that finds this out changes nothing.
return function(lock, answer)
  local probe = redis.pcall('HDEL', lock, '')
  if type(probe) == 'table' and string.find(probe.err, 'READONLY', 1, true) then return probe end
  return answer
end
