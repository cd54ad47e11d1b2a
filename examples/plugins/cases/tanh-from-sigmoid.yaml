version: 1
run: [tanh-from-sigmoid]
graph: |
  g (float[8] x) => (float[8] y) <float one = {1}, float two = {2}> {
    a = Mul(two, x)  b = Sigmoid(a)  c = Mul(b, two)  y = Sub(c, one)
  }
encodings:
  x: {type: uint8, scale: 0.03125, zero_point: 128}
  b: {type: uint8, scale: 0.00390625}
  y: {type: uint8, scale: 0.0078125, zero_point: 128}
expect: |
  g (float[8] x) => (float[8] y) { y = Tanh(x) }
expect_ledger: {b: dropped}
