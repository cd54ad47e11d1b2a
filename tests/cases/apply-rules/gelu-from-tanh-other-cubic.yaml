version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y)
  <float three = {3}, float c = {0.05}, float k = {0.7978846}, float one = {1}, float half = {0.5}> {
    cube = Pow(x, three)
    cubic = Mul(c, cube)
    sum = Add(x, cubic)
    inner = Mul(sum, k)
    t = Tanh(inner)
    gate = Add(t, one)
    halved = Mul(half, x)
    y = Mul(halved, gate)
  }
expect: unchanged
expect_declines: [constraint-fails]
