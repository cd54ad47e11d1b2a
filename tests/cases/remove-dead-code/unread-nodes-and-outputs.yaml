version: 1
run: [remove-dead-code]
graph: |
  g (float[1,2] x) => (float[1,2] y) <float unread = {1}, float[2] gain = {1, 2}> {
    a = Neg(x)
    b = Abs(a)
    y, mean = LayerNormalization(x, gain)
  }
encodings: {a: {type: uint8, scale: 1}, unread: {type: uint8, scale: 1}, stale: {type: uint8, scale: 1}}
expect: |
  g (float[1,2] x) => (float[1,2] y) <float[2] gain = {1, 2}> { y = LayerNormalization(x, gain) }
expect_ledger: {a: dropped, unread: dropped, stale: unmatched}
expect_diagnostics: [unmatched-entry stale]
