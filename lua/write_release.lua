-- Ends each write hold, and wakes all waiters.
-- KEYS     lock hash
-- ARGV     owner id with `:write`, prefix of the readers' hold keys, channel
-- Returns  how many clients were woken, -1 if this owner holds nothing (also after a resend),
--          -2 if released but the channel is forbidden
local each = require('shared.each')
local release_write = require('shared.release_write')

return each(1, 3, release_write)
