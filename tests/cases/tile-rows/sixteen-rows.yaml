version: 1
run: [tile-rows]
graph: |
  g (float[2,8,3] x) => (float[2,8,3] y) {
    y = Tanh(x)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  y: {type: uint8, scale: 0.1, zero_point: 100}
expect: |
  g (float[2,8,3] x) => (float[2,8,3] y)
  <int64[4] image = {1, 8, 2, 3}, int64[3] back = {2, 8, 3}> {
    a = Reshape(x, image)
    b = Tanh(a)
    y = Reshape(b, back)
  }
