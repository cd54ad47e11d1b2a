version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) {
    soft = Softplus(x)
    t = Tanh(soft)
    y = Mul(t, x)
  }
expect: |
  g (float[4] x) => (float[4] y)
  <float one = {1}> {
    n = Neg(x)
    s = Sigmoid(n)
    q = Mul(s, s)
    a = Sub(one, q)
    b = Add(q, one)
    gate = Div(a, b)
    y = Mul(x, gate)
  }
