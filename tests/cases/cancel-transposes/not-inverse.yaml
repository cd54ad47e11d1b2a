version: 1
run: [cancel-transposes]
graph: |
  g (float[2,2,2] x) => (float[2,2,2] y) {
    a = Transpose<perm = [1, 2, 0]>(x)
    b = Neg(a)
    y = Transpose<perm = [1, 2, 0]>(b)
  }
expect: unchanged
