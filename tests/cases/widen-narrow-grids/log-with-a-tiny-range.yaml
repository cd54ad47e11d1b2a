version: 1
run: [widen-narrow-grids, check-target]
graph: |
  g (float[4] x) => (float[4] y) {
    y = Log(x)
  }
encodings:
  x: {type: uint16, scale: 0.0001}
  y: {type: uint16, scale: 0.0000001}
expect: |
  g (float[4] x) => (float[4] y) {
    wide = Log(x)
    y = Requantize(wide)
  }
expect_diagnostics: [inexact-on-target y, added-conversion y]
