version: 1
run: [apply-rules]
opset: 24
graph: |
  g (float[4] x) => (float[4] y) {
    y = Swish<alpha = 2.0>(x)
  }
expect: |
  g (float[4] x) => (float[4] y)
  <float two = {2}> {
    a = Mul(x, two)
    s = Sigmoid(a)
    y = Mul(x, s)
  }
