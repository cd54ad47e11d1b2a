version: 1
run: [apply-rules]
graph: |
  g (float[2,3] x) => (float[2,1] y)
  <int64[1] axes = {1}> {
    y = ReduceL2(x, axes)
  }
expect: unchanged
expect_declines: [constraint-fails]
