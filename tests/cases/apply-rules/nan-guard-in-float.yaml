version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y)
  <float zero = {0}> {
    broken = IsNaN(x)
    y = Where(broken, zero, x)
  }
expect: unchanged
expect_declines: [constraint-fails]
