version: 1
run: [cancel-transposes, fold-constants, remove-no-ops]
graph: |
  g (float[2,3] x) => (float[2,3] y)
  <float[2] gain = {2, 3}> {
    a = Transpose<perm = [1, 0]>(x)
    b = Mul(a, gain)
    y = Transpose<perm = [1, 0]>(b)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  b: {type: uint16, scale: 0.0002, zero_point: 32768}
expect: |
  g (float[2,3] x) => (float[2,3] y)
  <float[2,1] gain = {2, 3}> {
    y = Mul(x, gain)
  }
expect_encodings:
  y: {type: uint16, scale: 0.0002, zero_point: 32768}
expect_ledger:
  b: moved
