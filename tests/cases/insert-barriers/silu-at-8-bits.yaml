version: 1
run: [insert-barriers]
graph: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y) {
    s = Sigmoid(x)
    y = Mul(x, s)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  s: {type: uint8, scale: 0.004}
  y: {type: uint8, scale: 0.05, zero_point: 128}
expect: unchanged
