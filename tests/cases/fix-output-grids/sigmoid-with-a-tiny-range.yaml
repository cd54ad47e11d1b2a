version: 1
# The output's range is 0.00066 wide, which is 43 steps of the fixed encoding.
run: [fix-output-grids]
graph: |
  g (float[4] x) => (float[4] y) { y = Sigmoid(x) }
encodings:
  x: {type: uint16, scale: 0.0002, zero_point: 65535}
  y: {type: uint16, scale: 0.00000001}
expect: |
  g (float[4] x) => (float[4] y) {
    fixed = Sigmoid(x)
    y = Requantize(fixed)
  }
expect_diagnostics: [inexact-on-target y]
