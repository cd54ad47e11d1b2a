version: 1
run: [restore-clamps, store-as-int8]
target: tensorrt
graph: |
  g (float[2,2] x) => (float[2,2] y)
  <float[2,2] w = {1, -2, 3, 4}> {
    p = MatMul(x, w)
    y = Neg(p)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  w: {type: uint8, scale: 0.05, zero_point: 128}
  p: {type: uint8, scale: 0.02}
expect: |
  g (float[2,2] x) => (float[2,2] y)
  <float[2,2] w = {1, -2, 3, 4}, float low = {0}, float high = {5.1}> {
    p0 = MatMul(x, w)
    p = Clip(p0, low, high)
    y = Neg(p)
  }
expect_encodings:
  p: {type: int8, scale: 0.04015748}
expect_ledger:
  p: changed
expect_diagnostics: [approximation p]
