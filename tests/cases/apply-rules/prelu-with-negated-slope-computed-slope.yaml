version: 1
run: [apply-rules]
graph: |
  g (float[2,3] x) => (float[2,3] y)
  <float[3] k = {-0.1, -0.2, -0.3}> {
    up = Relu(x)
    n = Neg(x)
    down = Relu(n)
    leak = Mul(down, x)
    y = Add(up, leak)
  }
expect: unchanged
expect_declines: [constraint-fails]
