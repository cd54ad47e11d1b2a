version: 1
run: [lower-ranks]
graph: |
  g (float[2,3,1,5,4,2] a, float[5,2,7] b) => (float[2,3,1,5,4,7] y) {
    y = MatMul(a, b)
  }
expect: |
  g (float[2,3,1,5,4,2] a, float[5,2,7] b) => (float[2,3,1,5,4,7] y)
  <int64[4] left = {6, 5, 4, 2}, int64[4] right = {1, 5, 2, 7},
   int64[6] whole = {2, 3, 1, 5, 4, 7}> {
    l = Reshape(a, left)
    r = Reshape(b, right)
    p = MatMul(l, r)
    y = Reshape(p, whole)
  }
