version: 1
run: [apply-rules]
graph: |
  g (float[2,3] x) => (float[2,3] y)
  <float[3] slope = {0.1, 0.2, 0.3}, float zero = {1}> {
    up = Relu(x)
    down = Min(x, zero)
    leak = Mul(slope, down)
    y = Add(leak, up)
  }
expect: unchanged
expect_declines: [constraint-fails]
