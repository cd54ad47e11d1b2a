version: 1
run: [apply-rules, remove-no-ops, fold-constants]
graph: |
  g (float[2,3] x) => (float[2,3] y)
  <float[3] k = {-0.1, -0.2, -0.3}> {
    up = Relu(x)
    n = Neg(x)
    down = Relu(n)
    leak = Mul(down, k)
    y = Add(up, leak)
  }
expect: |
  g (float[2,3] x) => (float[2,3] y)
  <float[3] slope = {0.1, 0.2, 0.3}> {
    y = PRelu(x, slope)
  }
