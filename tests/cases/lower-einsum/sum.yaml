version: 1
run: [lower-einsum, remove-no-ops, merge-moves]
graph: |
  g (float[2,3] x) => (float[3] y) {
    y = Einsum<equation = "ab->b">(x)
  }
expect: |
  g (float[2,3] x) => (float[3] y)
  <int64[1] last = {1}> {
    t = Transpose<perm = [1, 0]>(x)
    y = ReduceSum<keepdims = 0>(t, last)
  }
