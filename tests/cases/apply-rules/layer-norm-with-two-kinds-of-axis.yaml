version: 1
run: [apply-rules]
graph: |
  g (float[3,3] x) => (float[3,3] y)
  <int64[1] first = {0}, int64[1] last = {1}, float small = {0.001}> {
    mean = ReduceMean(x, first)
    c = Sub(x, mean)
    again = Sub(x, mean)
    s = Mul(again, again)
    v = ReduceMean(s, last)
    p = Add(v, small)
    d = Sqrt(p)
    y = Div(c, d)
  }
expect: unchanged
expect_declines: [constraint-fails]
