version: 1
run: [lower-einsum, remove-no-ops, merge-moves]
graph: |
  g (float[2,3,4] q, float[2,5,4] k) => (float[2,3,5] y) {
    y = Einsum<equation = "...qd,...kd->...qk">(q, k)
  }
expect: |
  g (float[2,3,4] q, float[2,5,4] k) => (float[2,3,5] y) {
    t = Transpose<perm = [0, 2, 1]>(k)
    y = MatMul(q, t)
  }
