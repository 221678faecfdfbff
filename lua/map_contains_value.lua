-- Looks for a value in one hash.
-- KEYS     hash
-- ARGV     value
-- Returns  1 if some field has it, 0 if not
for _, value in ipairs(redis.call('HVALS', KEYS[1])) do
  if value == ARGV[1] then return 1 end
end
return 0
