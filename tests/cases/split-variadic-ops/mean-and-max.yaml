version: 1
run: [split-variadic-ops]
graph: |
  g (float[8] a, float[8] b) => (float[8] y) { mean = Mean(a, b)  pair = Min(a, b)  y = Max(mean, pair, a) }
expect: |
  g (float[8] a, float[8] b) => (float[8] y) <float half = {0.5}> {
    sum = Add(a, b)
    mean = Mul(sum, half)
    pair = Min(a, b)
    partial = Max(mean, pair)
    y = Max(partial, a)
  }
