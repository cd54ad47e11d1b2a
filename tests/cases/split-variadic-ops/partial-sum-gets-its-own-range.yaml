# The sum of the three nearly cancels, so the partial sum would not fit the output's grid.
version: 1
run: [split-variadic-ops, propagate-encodings]
graph: |
  g (float[64] a, float[64] b, float[64] c) => (float[64] y) { y = Sum(a, b, c) }
encodings:
  a: {type: uint8, scale: 0.1}
  b: {type: uint8, scale: 0.1}
  c: {type: uint8, scale: 0.2, zero_point: 255}
  y: {type: uint8, scale: 0.01, zero_point: 128}
expect: |
  g (float[64] a, float[64] b, float[64] c) => (float[64] y) { partial = Add(a, b)  y = Add(partial, c) }
expect_encodings: {partial: {type: uint8, scale: 0.2}}
