version: 1
run: [merge-moves]
graph: |
  g (float[2,3] x) => (float[6] y)
  <int64[2] a = {3, 2}, int64[1] b = {6}> {
    n = Neg(x)
    m = Reshape(n, a)
    y = Reshape(m, b)
  }
encodings:
  m: {type: uint8, scale: 0.05, zero_point: 128}
expect: |
  g (float[2,3] x) => (float[6] y)
  <int64[1] b = {6}> {
    n = Neg(x)
    y = Reshape(n, b)
  }
expect_encodings:
  n: {type: uint8, scale: 0.05, zero_point: 128}
expect_ledger:
  m: moved
