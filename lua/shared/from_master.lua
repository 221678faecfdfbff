-- Returns `answer`, or fails with READONLY on a replica, which runs any script that happens not to write.
-- No lock has an empty owner id, so the write that finds this out changes nothing.
return function(key, answer)
  local probe = redis.pcall('HDEL', key, '')
  if type(probe) == 'table' and string.find(probe.err, 'READONLY', 1, true) then error(probe) end
  return answer
end
