-- Sets or removes the expiry of one object that has several keys.
-- KEYS     its keys, the main one first
-- ARGV     time to live in ms, 0 for none
-- Returns  1 if that changed the main key, 0 if not
local changed
for i = #KEYS, 1, -1 do
  changed = ARGV[1] == '0' and redis.call('PERSIST', KEYS[i]) or redis.call('PEXPIRE', KEYS[i], ARGV[1])
end
return changed
