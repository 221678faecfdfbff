-- Gives back the permits that each claim still has, and wakes the waiters.
-- KEYS     available permits, leased permits
-- ARGV     claim, permits, channel
-- Returns  how many clients were woken, -1 if any permit was gone (also after a resend),
--          -2 if released but the channel is forbidden
local each = require('shared.each')
local release_permits = require('shared.release_permits')

return each(2, 3, release_permits)
