version: 1
run: [apply-rules]
graph: |
  g (float[2,3] x) => (float[2,3] y)
  <int64[1] axes = {1}, float tiny = {0.1}, int64[2] shape = {2, 3}> {
    l = ReduceL2(x, axes)
    c = Clip(l, tiny)
    e = Expand(c, shape)
    y = Div(x, e)
  }
expect: unchanged
expect_declines: [constraint-fails, constraint-fails]
