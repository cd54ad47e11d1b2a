version: 1
run: [tanh-from-sigmoid]
graph: |
  g (float[8] x) => (float[8] y) <float one = {1}, float two = {2}, float three = {3}> {
    a = Mul(x, three)  b = Sigmoid(a)  c = Mul(b, two)  y = Sub(c, one)
  }
expect: unchanged
expect_declines: [constraint-fails]
