version: 1
run: [insert-barriers, check-target]
graph: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y) {
    s = Sigmoid(x)
    y = Mul(x, s)
  }
encodings:
  x: {type: uint16, scale: 0.0002, zero_point: 32768}
  s: {type: uint16, scale: 0.0000152587890625}
  y: {type: uint16, scale: 0.0002, zero_point: 32768}
expect: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y) {
    s = Sigmoid(x)
    kept = Max(s, s)
    y = Mul(x, kept)
  }
