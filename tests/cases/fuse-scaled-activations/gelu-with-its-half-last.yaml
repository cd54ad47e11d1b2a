version: 1
run: [fuse-scaled-activations, apply-rules]
graph: |
  g (float[4] x) => (float[4] y)
  <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
    a = Div(x, root)
    b = Erf(a)
    c = Add(b, one)
    doubled = Mul(x, c)
    y = Mul(doubled, half)
  }
expect: |
  g (float[4] x) => (float[4] y) { y = Gelu(x) }
