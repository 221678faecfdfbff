-- Returns the token of the hold that has just been granted: a new one, or after a resend the one it has already.
-- A hold that can get no token is taken back.
return function(lock, counter, is_new)
  local token = not is_new and tonumber(redis.call('GET', counter)) or redis.pcall('INCR', counter)
  if type(token) == 'number' and token > 0 and token < 2 ^ 53 - 2 then return token end
  redis.call('DEL', lock)
  if type(token) == 'table' and not string.find(token.err, 'integer', 1, true) then error(token) end
  error({ err = 'WRONGTYPE the fencing counter is not a number between 0 and 2^53' })
end
