version: 1
# The range of x is -8 to 55.75. A 16-bit Max is right as it is.
run: [separate-operands]
graph: |
  g (float[4] x, float[4] wide) => (float[4] y, float[4] z, float[4] kept) {
    y = Max(x, x)
    z = Min(x, x)
    kept = Max(wide, wide)
  }
encodings:
  x: &narrow {type: uint8, scale: 0.25, zero_point: 32}
  y: *narrow
  z: *narrow
  wide: &wide {type: uint16, scale: 0.001}
  kept: *wide
expect: |
  g (float[4] x, float[4] wide) => (float[4] y, float[4] z, float[4] kept)
    <float lowest = {-8}, float highest = {55.75}> {
    y = Max(x, lowest)
    z = Min(x, highest)
    kept = Max(wide, wide)
  }
