version: 1
run: [apply-rules]
graph: |
  g (float16[4] x) => (float16[4] y) {
    y = Softsign(x)
  }
expect: unchanged
expect_declines: [replacement-misfits]
