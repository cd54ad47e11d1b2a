version: 1
run: [lower-ranks]
graph: |
  g (float[2,1,3,4,2] x) => (float[2,1,3,4,1] y) <float[2,1] w = {1, 2}> {
    y = MatMul(x, w)
  }
expect: |
  g (float[2,1,3,4,2] x) => (float[2,1,3,4,1] y)
  <float[2,1] w = {1, 2}, int64[3] flat = {6, 4, 2}, int64[5] whole = {2, 1, 3, 4, 1}> {
    f = Reshape(x, flat)
    p = MatMul(f, w)
    y = Reshape(p, whole)
  }
