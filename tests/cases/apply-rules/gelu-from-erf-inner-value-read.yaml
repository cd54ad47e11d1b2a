version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y, float[4] b) <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
    a = Div(x, root)
    b = Erf(a)
    c = Add(b, one)
    d = Mul(x, c)
    y = Mul(d, half)
  }
expect: unchanged
expect_declines: [inner-value-read]
