version: 1
run: [lower-ranks]
graph: |
  g (float[2,1,3,4,2] x, float[2] v) => (float[2,1,3,4] y) {
    y = MatMul(x, v)
  }
expect: |
  g (float[2,1,3,4,2] x, float[2] v) => (float[2,1,3,4] y)
  <int64[3] flat = {6, 4, 2}, int64[4] whole = {2, 1, 3, 4}> {
    f = Reshape(x, flat)
    p = MatMul(f, v)
    y = Reshape(p, whole)
  }
