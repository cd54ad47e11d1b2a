version: 1
run: [fold-batches]
graph: |
  g (float[3,2,1,1] x) => (float[3,1,1,1] y)
  <float[1,2,1,1] w = {1, -2}> {
    y = Conv(x, w)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  w: {type: int8, scale: 0.25}
  y: {type: uint8, scale: 0.1, zero_point: 100}
expect: |
  g (float[3,2,1,1] x) => (float[3,1,1,1] y)
  <float[1,2,1,1] w = {1, -2}, int64[4] row = {1, 1, 3, 2}, int64[4] back = {3, 1, 1, 1}> {
    a = Reshape(x, row)
    b = Transpose<perm = [0, 3, 1, 2]>(a)
    c = Conv(b, w)
    d = Transpose<perm = [0, 2, 3, 1]>(c)
    y = Reshape(d, back)
  }
