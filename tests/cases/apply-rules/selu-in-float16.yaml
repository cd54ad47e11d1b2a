version: 1
run: [apply-rules]
graph: |
  g (float16[4] x) => (float16[4] y) {
    y = Selu<alpha = 2.0, gamma = 3.0>(x)
  }
expect: unchanged
expect_declines: [replacement-misfits]
