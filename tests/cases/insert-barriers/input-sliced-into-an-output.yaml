version: 1
run: [insert-barriers, separate-operands, check-target]
graph: |
  g (float[1,4] x) => (float[1,2] y, float[1,2] z) <int64[1] from = {0}, int64[1] to = {2}, int64[1] axes = {1}> {
    y = Slice(x, from, to, axes)
    n = Abs(x)
    z = Slice(n, from, to, axes)
  }
encodings:
  x: {type: uint8, scale: 0.01, zero_point: 128}
  y: {type: uint8, scale: 0.01, zero_point: 128}
  n: {type: uint8, scale: 0.01, zero_point: 128}
  z: {type: uint8, scale: 0.01, zero_point: 128}
expect: |
  g (float[1,4] x) => (float[1,2] y, float[1,2] z)
    <int64[1] from = {0}, int64[1] to = {2}, int64[1] axes = {1}, float lowest = {-1.28}> {
    kept = Max(x, lowest)
    y = Slice(kept, from, to, axes)
    n = Abs(x)
    z = Slice(n, from, to, axes)
  }
