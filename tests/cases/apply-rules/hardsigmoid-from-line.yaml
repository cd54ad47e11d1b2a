version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y)
  <float k = {0.25}, float half = {0.5}, float zero = {0}, float one = {1}> {
    a = Mul(x, k)
    b = Add(a, half)
    c = Min(b, one)
    y = Max(c, zero)
  }
expect: |
  g (float[4] x) => (float[4] y) {
    y = HardSigmoid<alpha = 0.25>(x)
  }
