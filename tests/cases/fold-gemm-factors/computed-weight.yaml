version: 1
run: [fold-gemm-factors]
graph: |
  g (float[2,2] x) => (float[2,2] y) { y = Gemm<alpha = 0.5>(x, x) }
expect: unchanged
expect_declines: [parameters-misfit]
