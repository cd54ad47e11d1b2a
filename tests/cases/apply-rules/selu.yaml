version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) {
    y = Selu<alpha = 2.0, gamma = 3.0>(x)
  }
expect: |
  g (float[4] x) => (float[4] y)
  <float three = {3}> {
    e = Elu<alpha = 2.0>(x)
    y = Mul(e, three)
  }
