version: 1
run: [apply-rules]
graph: |
  g (float[2,3] x) => (float[2,3] y)
  <int64[1] axes = {-1}, float small = {0.001}, float[3] gain = {1, 2, 3}> {
    s = Mul(x, x)
    m = ReduceMean(s, axes)
    p = Add(m, small)
    r = Sqrt(p)
    i = Reciprocal(r)
    n = Mul(x, i)
    y = Add(r, n)
  }
expect: unchanged
expect_declines: [inner-value-read]
