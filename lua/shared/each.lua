-- Calls `serve` with the keys and arguments of each request in turn, and returns their results.
-- An error is the result of its own request, and spoils no other.
return function(keys, arguments, serve)
  local results, row = {}, {}
  for i = 0, #KEYS / keys - 1 do
    for j = 1, keys do row[j] = KEYS[i * keys + j] end
    for j = 1, arguments do row[keys + j] = ARGV[i * arguments + j] end
    local served, result = pcall(serve, unpack(row))
    if served then results[i + 1] = result or false else results[i + 1] = { err = result.err or result } end
  end
  return results
end
