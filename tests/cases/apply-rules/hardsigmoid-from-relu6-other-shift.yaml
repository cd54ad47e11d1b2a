version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y)
  <float three = {2}, float zero = {0}, float six = {6}> {
    a = Add(x, three)
    b = Clip(a, zero, six)
    y = Div(b, six)
  }
expect: unchanged
expect_declines: [constraint-fails]
