version: 1
run: [apply-rules]
graph: |
  g (float[3,2,2] x) => (float[3,2,2] y)
  <int64[1] axes = {2}, float small = {0.001}, float[2,2] gain = {1, 2, 3, 4}, float[2,2] offset = {5, 6, 7, 8}> {
    mean = ReduceMean(x, axes)
    c = Sub(x, mean)
    s = Mul(c, c)
    v = ReduceMean(s)
    p = Add(v, small)
    d = Sqrt(p)
    i = Reciprocal(d)
    f = Mul(i, gain)
    a = Mul(x, f)
    b = Mul(mean, f)
    shift = Sub(offset, b)
    y = Add(a, shift)
  }
expect: unchanged
