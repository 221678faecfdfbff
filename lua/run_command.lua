-- Runs one command, so that a guard can go before it.
-- KEYS     its keys
-- ARGV     its words
-- Returns  its reply
local CHUNK = 4000 -- `unpack` fails at about twice this
local name, key = ARGV[1], ARGV[2]

if #ARGV > CHUNK and (name == 'HSET' or name == 'HDEL' or name == 'HMGET') then
  local count, values = 0, {}
  for from = 3, #ARGV, CHUNK do
    local part = redis.call(name, key, unpack(ARGV, from, math.min(from + CHUNK - 1, #ARGV)))
    if name == 'HMGET' then
      for i = 1, #part do values[#values + 1] = part[i] end
    else
      count = count + part
    end
  end
  return name == 'HMGET' and values or count
end

local reply = redis.pcall(unpack(ARGV))
-- Lua has rounded such a sum, so it is read again as text.
if type(reply) == 'number' and math.abs(reply) >= 2 ^ 53 then
  if name == 'INCRBY' then return redis.call('GET', key) end
  if name == 'HINCRBY' then return redis.call('HGET', key, ARGV[3]) end
end
return reply
