version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y)
  <float k = {0.25}, float half = {0.5}, float zero = {0}, float one = {0.75}> {
    a = Mul(x, k)
    b = Add(a, half)
    c = Min(b, one)
    y = Max(c, zero)
  }
expect: unchanged
expect_declines: [constraint-fails]
