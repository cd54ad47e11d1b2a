# Scores span -2 to 3.1, and the margin is ln(2 * 2 * 256) = 6.93.
version: 1
run: [repair-masks]
repair: masks
graph: |
  g (float[2,2] x) => (float[2,2] y)
  <float[2,2] causal = {0, -1e9, 0, 0}> {
    s = Add(x, causal)
    y = Softmax(s)
  }
encodings:
  x: {type: uint8, scale: 0.02, zero_point: 100}
  s: {type: uint8, scale: 4000000, zero_point: 255}
  y: {type: uint8, scale: 0.00390625}
expect: |
  g (float[2,2] x) => (float[2,2] y)
  <float[2,2] causal = {0, -12.031472, 0, 0}> {
    s = Add(x, causal)
    y = Softmax(s)
  }
expect_ledger:
  s: changed
expect_diagnostics: [approximation s]
