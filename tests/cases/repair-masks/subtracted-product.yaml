version: 1
run: [repair-masks]
repair: masks
graph: |
  g (float[2,2] x, float[2] keep) => (float[2,2] y)
  <float one = {1}, float huge = {1e9}> {
    off = Sub(one, keep)
    m = Mul(off, huge)
    s = Sub(x, m)
    y = Softmax(s)
  }
encodings:
  x: {type: uint8, scale: 0.02, zero_point: 100}
  s: {type: uint8, scale: 4000000, zero_point: 255}
  y: {type: uint8, scale: 0.00390625}
  keep: {type: uint8, scale: 0.003921569}
expect: |
  g (float[2,2] x, float[2] keep) => (float[2,2] y)
  <float one = {1}, float huge = {12.031472}> {
    off = Sub(one, keep)
    m = Mul(off, huge)
    s = Sub(x, m)
    y = Softmax(s)
  }
expect_ledger:
  s: changed
expect_diagnostics: [approximation s, assumption keep]
