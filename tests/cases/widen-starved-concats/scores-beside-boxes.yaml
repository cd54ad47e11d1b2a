# 255 steps of 2.0078125 are 65535 of 2^-7.
version: 1
run: [widen-starved-concats]
graph: |
  g (float[2] boxes, float[2] scores) => (float[4] y) { y = Concat<axis = 0>(boxes, scores) }
encodings:
  boxes: {type: uint8, scale: 2.0078125}
  scores: {type: uint8, scale: 0.00390625}
  y: {type: uint8, scale: 2.0078125}
expect: unchanged
expect_encodings:
  y: {type: uint16, scale: 0.0078125}
expect_ledger: {y: changed}
expect_diagnostics: [approximation y]
