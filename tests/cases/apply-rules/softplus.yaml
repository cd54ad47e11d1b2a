version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) { y = Softplus(x) }
encodings: {x: {type: uint16, scale: 0.0001, zero_point: 100}}
expect: |
  g (float[4] x) => (float[4] y) { a = Abs(x)  s = Sigmoid(a)  l = Log(s)  r = Relu(x)  y = Sub(r, l) }
