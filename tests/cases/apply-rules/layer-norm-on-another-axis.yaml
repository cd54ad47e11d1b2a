version: 1
run: [apply-rules, remove-no-ops, fold-constants]
graph: |
  g (float[2,3] x) => (float[2,3] y)
  <int64[1] first = {0}, float small = {0.001}> {
    mean = ReduceMean(x, first)
    c = Sub(x, mean)
    s = Mul(c, c)
    v = ReduceMean(s, first)
    p = Add(v, small)
    d = Sqrt(p)
    y = Div(c, d)
  }
expect: |
  g (float[2,3] x) => (float[2,3] y)
  <float[2] ones = {1, 1}, float[2] zeros = {0, 0}> {
    rows = Transpose<perm = [1, 0]>(x)
    n = LayerNormalization<epsilon = 0.001>(rows, ones, zeros)
    y = Transpose<perm = [1, 0]>(n)
  }
