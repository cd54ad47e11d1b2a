version: 1
run: [restore-exponents, report-dangling-inputs]
graph: |
  g (float[2,3] x) => (float[2,3] y) {
    y = Pow(x, lost)
  }
expect: unchanged
expect_diagnostics: [dangling-input lost]
