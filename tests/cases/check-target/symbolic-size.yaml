version: 1
run: [check-target]
graph: |
  g (float[N,2] x) => (float[N,2] y) { y = Neg(x) }
encodings:
  x: {type: uint8, scale: 0.01}
  y: {type: uint8, scale: 0.01, zero_point: 255}
expect: unchanged
expect_diagnostics: [dynamic-shape x, not-integer y]
