-- Gives a read-write lock's hash the lease of its longest living reader, and drops the dead ones that it meets.
-- Returns whether there is a living one, and whether the hash now ends so much sooner that writers should look again.
-- A reader lives while one of its hold keys does. Java's format leaves no way to declare those.
local CLOSE_ENOUGH, WORTH_TELLING = 5, 100

local function lease_of(lock, reader, prefix, unknown)
  local longest = 0
  for hold = 1, tonumber(redis.call('HGET', lock, reader)) or 0 do
    local left = redis.pcall('PTTL', prefix .. reader .. ':rwlock_timeout:' .. hold)
    longest = math.max(longest, type(left) == 'number' and left or unknown) -- out of reach while its slot migrates
  end
  return longest
end

return function(lock, prefix)
  local current, longest = redis.call('PTTL', lock), 0
  local fields = redis.call('HKEYS', lock)
  for i = #fields, 1, -1 do -- the newest tend to come last
    if fields[i] ~= 'mode' then
      local left = lease_of(lock, fields[i], prefix, current)
      if left > 0 and math.abs(left - current) <= CLOSE_ENOUGH then return true end
      if left == 0 then redis.call('HDEL', lock, fields[i]) end
      longest = math.max(longest, left)
    end
  end
  if longest > 0 then redis.call('PEXPIRE', lock, string.format('%d', longest + 1)) end
  return longest > 0, current - longest > WORTH_TELLING
end
