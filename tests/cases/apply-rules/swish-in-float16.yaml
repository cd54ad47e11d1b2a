version: 1
run: [apply-rules]
opset: 24
graph: |
  g (float16[4] x) => (float16[4] y) {
    y = Swish<alpha = 2.0>(x)
  }
expect: unchanged
expect_declines: [replacement-misfits]
