version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) { a = HardSigmoid(x)  y = Mul(x, a) }
expect: unchanged
expect_declines: [attribute-differs]
