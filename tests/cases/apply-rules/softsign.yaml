version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) {
    y = Softsign(x)
  }
expect: |
  g (float[4] x) => (float[4] y)
  <float one = {1}> {
    a = Abs(x)
    d = Add(a, one)
    y = Div(x, d)
  }
