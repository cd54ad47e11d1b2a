version: 1
run: [restore-exponents, report-dangling-inputs]
graph: |
  g (float[2,3] x) => (float[2,3] y)
  <int64[1] axes = {1}> {
    s = Pow(x, lost)
    m = ReduceMean(s, axes)
    r = Sqrt(m)
    y = Div(x, r)
  }
expect: |
  g (float[2,3] x) => (float[2,3] y)
  <int64[1] axes = {1}, float lost = {2}> {
    s = Pow(x, lost)
    m = ReduceMean(s, axes)
    r = Sqrt(m)
    y = Div(x, r)
  }
expect_diagnostics: [restored-input lost]
