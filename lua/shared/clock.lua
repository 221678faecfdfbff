-- Returns the server's time: epoch ms, and the ns within that ms. It is read once, when first asked for.
local ms, ns
return function()
  if not ms then
    local time = redis.call('TIME')
    local us = tonumber(time[2])
    ms, ns = time[1] * 1000 + math.floor(us / 1000), us % 1000 * 1000
  end
  return ms, ns
end
