-- The 16-byte id of a claim's permit number `index`, counted from 1.
return function(claim, index)
  return string.sub(claim, 1, 12) .. struct.pack('>I4', index)
end
