version: 1
run: [lower-ranks, remove-no-ops, merge-moves]
graph: |
  g (float[6,20,4] x) => (float[6,4,20] y)
  <int64[6] a = {2, 3, 4, 5, 2, 2}, int64[3] b = {6, 4, 20}> {
    p = Reshape(x, a)
    t = Transpose<perm = [0, 1, 4, 5, 2, 3]>(p)
    y = Reshape(t, b)
  }
expect: |
  g (float[6,20,4] x) => (float[6,4,20] y) {
    y = Transpose<perm = [0, 2, 1]>(x)
  }
