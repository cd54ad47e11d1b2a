version: 1
run: [split-shared-constants, derive-biases]
graph: |
  g (float[1,1] x, float[1,1] z) => (float[1,2] y, float[1,2] u) <float[1,2] w = {1, 1}, float[2] b = {1, 2}> {
    y = Gemm(x, w, b)
    u = Gemm(z, w, b)
  }
encodings:
  x: {type: uint8, scale: 0.1}
  z: {type: uint8, scale: 0.01}
  w: {type: int8, scale: [0.5, 0.25]}
  b: {type: int32, scale: [0.05, 0.025]}
  y: {type: uint8, scale: 0.2}
  u: {type: uint8, scale: 0.02}
expect: |
  g (float[1,1] x, float[1,1] z) => (float[1,2] y, float[1,2] u)
  <float[1,2] w = {1, 1}, float[1,2] w2 = {1, 1}, float[2] b = {1, 2}, float[2] b2 = {1, 2}> {
    y = Gemm(x, w, b)
    u = Gemm(z, w2, b2)
  }
expect_encodings: {b: {type: int32, scale: [0.05, 0.025]}, b2: {type: int32, scale: [0.005, 0.0025]}}
expect_ledger: {w: split, b: split}
