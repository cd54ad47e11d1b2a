version: 1
run: [fold-gemm-factors]
graph: |
  g (float[4,1] x) => (float[4,2] y) <float[1,2] w = {1, 3}, float[2] b = {1, 2}> { y = Gemm<alpha = -0.5, beta = 3.0>(x, w, b) }
encodings: {w: {type: int8, scale: [0.5, 1]}}
expect: |
  g (float[4,1] x) => (float[4,2] y) <float[1,2] w = {-0.5, -1.5}, float[2] b = {3, 6}> { y = Gemm(x, w, b) }
expect_encodings: {w: {type: int8, scale: [0.25, 0.5], zero_point: [-1, -1], axis: 1}}
expect_ledger: {w: changed}
