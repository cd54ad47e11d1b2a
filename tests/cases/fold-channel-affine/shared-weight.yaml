version: 1
run: [fold-channel-affine]
graph: |
  g (float[1,2] x) => (float[1,2] y, float[1,2] z) <float[2,2] w = {1, 2, 3, 4}, float[2] k = {2, 4}> {
    p = Gemm(x, w)
    y = Div(p, k)
    z = Gemm(x, w)
  }
encodings: {w: {type: int8, scale: 1}}
expect: |
  g (float[1,2] x) => (float[1,2] y, float[1,2] z)
  <float[2,2] w = {1, 2, 3, 4}, float[2,2] scaled = {0.5, 0.5, 1.5, 1}, float[2] zeros = {0, 0}> {
    y = Gemm(x, scaled, zeros)
    z = Gemm(x, w)
  }
expect_encodings: {w: {type: int8, scale: 1}, scaled: {type: int8, scale: [0.5, 0.25], axis: 1}}
expect_ledger: {w: split}
