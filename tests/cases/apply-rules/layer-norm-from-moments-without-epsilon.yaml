# As tf2onnx writes it.
version: 1
run: [apply-rules, remove-no-ops, fold-constants]
graph: |
  g (float[1,2,3] x) => (float[1,2,3] y)
  <float[3] gain = {1, 2, 3}, float[3] offset = {4, 5, 6}> {
    mean = GlobalAveragePool(x)
    c = Sub(x, mean)
    s = Mul(c, c)
    v = GlobalAveragePool(s)
    d = Sqrt(v)
    i = Reciprocal(d)
    f = Mul(i, gain)
    a = Mul(x, f)
    b = Mul(mean, f)
    shift = Sub(offset, b)
    y = Add(a, shift)
  }
expect: |
  g (float[1,2,3] x) => (float[1,2,3] y)
  <float[3] gain = {1, 2, 3}, float[3] offset = {4, 5, 6}> {
    y = LayerNormalization<epsilon = 1e-12>(x, gain, offset)
  }
