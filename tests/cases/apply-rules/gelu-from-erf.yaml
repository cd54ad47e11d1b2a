version: 1
run: [apply-rules]
graph: |
  g (float[64] x) => (float[64] y) <float root = {1.4142135}, float one = {1}, float half = {0.5}> {
    a = Div(x, root)
    b = Erf(a)
    c = Add(b, one)
    d = Mul(x, c)
    y = Mul(d, half)
  }
encodings: {x: {type: uint16, scale: 0.0001, zero_point: 30000}, y: {type: uint16, scale: 0.0001, zero_point: 2000}}
expect: |
  g (float[64] x) => (float[64] y) { y = Gelu(x) }
