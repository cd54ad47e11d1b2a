version: 1
run: [fold-batches]
graph: |
  g (float[2,3,4,5] a, float[1,3,4,5] b) => (float[2,3,4,5] y) {
    y = Add(a, b)
  }
encodings:
  a: {type: uint8, scale: 0.05, zero_point: 128}
  b: {type: uint8, scale: 0.05, zero_point: 128}
  y: {type: uint8, scale: 0.1, zero_point: 100}
expect: unchanged
