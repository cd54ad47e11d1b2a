version: 1
run: [apply-rules]
graph: |
  g (float[0] x) => (float[2,0] y) <int64[2] s = {2, 0}> { y = Reshape<allowzero = 1>(x, s) }
expect: unchanged
expect_declines: [constraint-fails]
