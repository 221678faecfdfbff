-- As `from_master`, for a key that holds a string: GETEX counts as a write, and without options changes nothing.
return function(key, answer)
  redis.call('GETEX', key)
  return answer
end
