version: 1
run: [report-dangling-inputs]
graph: |
  g (float[2] x) => (float[2] y) { y = Pow(x, exponent) }
expect: unchanged
expect_diagnostics: [dangling-input exponent]
