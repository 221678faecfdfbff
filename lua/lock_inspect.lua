-- Describes one lock of any kind.
-- KEYS     lock hash, and for a fair lock its waiter list
-- ARGV     channel the waiters listen on
-- Returns  {remaining ms as PTTL gives it, clients that listen, fields of the hash, waiter list}
local from_master = require('shared.from_master')
local lock, list, channel = KEYS[1], KEYS[2], ARGV[1]

local listening = redis.pcall('PUBSUB', ARGV[2] == 'SPUBLISH' and 'SHARDNUMSUB' or 'NUMSUB', channel)
if listening.err then return listening end
local queue = list and redis.call('LRANGE', list, '0', '-1') or {}
return from_master(lock, { redis.call('PTTL', lock), listening[2], redis.call('HKEYS', lock), queue })
