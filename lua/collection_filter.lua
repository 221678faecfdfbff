-- Keeps, or removes, those items of one collection that are listed, in linear time. Its expiry stays.
-- KEYS     list, set or sorted set
-- ARGV     the command that counts it ('LLEN', 'SCARD' or 'ZCARD'), 'keep' or 'remove', any number of items
-- Returns  how many items it removed
local key, counted_by, keeps_listed = KEYS[1], ARGV[1], ARGV[2] == 'keep'

-- `unpack` fails near 8,000 values.
local function call_with_all(command, items)
  for first = 1, #items, 1000 do redis.call(command, key, unpack(items, first, math.min(first + 999, #items))) end
end

local listed = {}
for i = 3, #ARGV do listed[ARGV[i]] = true end

local items = counted_by == 'SCARD' and redis.call('SMEMBERS', key)
  or redis.call(counted_by == 'LLEN' and 'LRANGE' or 'ZRANGE', key, 0, -1)
local kept, removed = {}, {}
for _, item in ipairs(items) do
  table.insert((listed[item] or false) == keeps_listed and kept or removed, item)
end

if counted_by ~= 'LLEN' then
  call_with_all(counted_by == 'SCARD' and 'SREM' or 'ZREM', removed)
elseif #removed > 0 then
  call_with_all('RPUSH', kept)
  redis.call('LTRIM', key, #items, -1)
end
return #removed
