-- Takes each lock that is free.
-- KEYS     lock hash, owner -> hold count
-- ARGV     owner id, lease in ms
-- Returns  -2 if granted, else the holder's remaining ms (-1 if it has no expiry)
local each = require('shared.each')
local try_lock = require('shared.try_lock')

return each(1, 2, try_lock)
