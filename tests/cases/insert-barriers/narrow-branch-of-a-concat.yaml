version: 1
run: [insert-barriers]
graph: |
  g (float[2] a, float[2] b) => (float[4] y) {
    n = Neg(a)
    y = Concat<axis = 0>(n, b)
  }
encodings:
  a: {type: uint8, scale: 0.05, zero_point: 128}
  b: {type: uint8, scale: 0.05, zero_point: 128}
  n: {type: uint8, scale: 0.01}
  y: {type: uint8, scale: 0.05, zero_point: 128}
expect: |
  g (float[2] a, float[2] b) => (float[4] y) {
    n = Neg(a)
    kept = Max(n, n)
    y = Concat<axis = 0>(kept, b)
  }
expect_encodings:
  kept: {same_as: n}
