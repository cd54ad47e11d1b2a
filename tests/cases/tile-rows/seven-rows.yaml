version: 1
run: [tile-rows]
graph: |
  g (float[7,8] x) => (float[7,8] y) {
    y = Tanh(x)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  y: {type: uint8, scale: 0.1, zero_point: 100}
expect: unchanged
