version: 1
run: [repair-masks]
repair: masks
graph: |
  g (float[2,2] x) => (float[2,2] y)
  <float hot = {100}> {
    s = Mul(x, hot)
    y = Softmax(s)
  }
encodings:
  x: {type: uint8, scale: 0.02, zero_point: 100}
  s: {type: uint8, scale: 2, zero_point: 100}
  y: {type: uint8, scale: 0.00390625}
expect: unchanged
