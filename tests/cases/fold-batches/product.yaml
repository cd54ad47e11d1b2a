version: 1
run: [fold-batches]
graph: |
  g (float[2,3,4,5] a, float[2,3,5,2] b) => (float[2,3,4,2] y) {
    y = MatMul(a, b)
  }
encodings:
  a: {type: uint8, scale: 0.05, zero_point: 128}
  b: {type: uint8, scale: 0.05, zero_point: 128}
  y: {type: uint8, scale: 0.1, zero_point: 100}
expect: |
  g (float[2,3,4,5] a, float[2,3,5,2] b) => (float[2,3,4,2] y)
  <int64[4] left = {1, 6, 4, 5}, int64[4] right = {1, 6, 5, 2}, int64[4] back = {2, 3, 4, 2}> {
    a6 = Reshape(a, left)
    b6 = Reshape(b, right)
    y6 = MatMul(a6, b6)
    y = Reshape(y6, back)
  }
