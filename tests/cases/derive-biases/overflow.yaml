# 5 / (0.5 * 2^-31) is 20 times the limit of 2^30, so the scale is doubled five times.
version: 1
run: [derive-biases]
graph: |
  g (float[1,1] x) => (float[1,2] y) <float[1,2] w = {1, 0}, float[2] b = {1, 5}> { y = Gemm(x, w, b) }
encodings:
  x: {type: uint8, scale: 0.5}
  w: {type: int8, scale: [0.5, 4.656612873e-10]}
  y: {type: uint16, scale: 0.002}
expect: unchanged
expect_encodings:
  w: {type: int8, scale: [0.5, 1.490116119e-8], axis: 1}
  b: {type: int32, scale: [0.25, 7.450580597e-9]}
expect_ledger: {w: changed}
