version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y)
  <float three = {3}, float zero = {0}, float six = {6}> {
    a = Add(x, three)
    b = Clip(a, zero, six)
    y = Div(b, six)
  }
expect: |
  g (float[4] x) => (float[4] y) {
    y = HardSigmoid<alpha = 0.16666667>(x)
  }
