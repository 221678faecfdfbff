-- Runs a command that a full server would refuse, although it needs no more memory.
-- Once a script has written, the server lets it go on.
return function(command, key, ...)
  local result = redis.pcall(command, key, ...)
  if type(result) ~= 'table' then return result end
  redis.pcall('HDEL', key, '')
  return redis.call(command, key, ...)
end
