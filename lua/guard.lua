-- Goes before another script, and ends it unless a hold exists. It takes its own keys and arguments off the end.
-- KEYS     one for each proof
-- ARGV     for each proof: `field`, `value` or `permit`, and what the key must have; then the number of proofs
do
  local proofs = {
    field = function(key, owner) return redis.pcall('HEXISTS', key, owner) == 1 end,
    value = function(key, stamp) return redis.pcall('GET', key) == stamp end,
    permit = function(key, id)
      return (tonumber(redis.pcall('ZSCORE', key, id)) or 0) > require('shared.clock')()
    end,
  }
  for _ = 1, tonumber(table.remove(ARGV)) do
    local key, wanted = table.remove(KEYS), table.remove(ARGV)
    if not proofs[table.remove(ARGV)](key, wanted) then
      return require('shared.from_master')(key, { err = 'LEASELOST the hold that guards this call is gone' })
    end
  end
end
