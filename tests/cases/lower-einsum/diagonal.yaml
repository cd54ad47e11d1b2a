version: 1
run: [lower-einsum]
graph: |
  g (float[3,3] x) => (float[3] y) {
    y = Einsum<equation = "ii->i">(x)
  }
expect: unchanged
expect_declines: [parameters-misfit]
