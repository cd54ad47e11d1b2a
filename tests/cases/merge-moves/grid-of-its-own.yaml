version: 1
run: [merge-moves]
graph: |
  g (float[2,3] x) => (float[6] y)
  <int64[2] a = {3, 2}, int64[1] b = {6}> {
    m = Reshape(x, a)
    y = Reshape(m, b)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  m: {type: uint8, scale: 0.01}
expect: unchanged
