version: 1
run: [apply-rules]
graph: |
  g (float[64] x) => (float[64] y) <float three = {3}, float zero = {0}, float six = {6}> {
    a = Add(three, x)
    b = Clip(a, zero, six)
    c = Mul(b, x)
    y = Div(c, six)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  c: {type: uint8, scale: 0.2, zero_point: 20}
  y: {type: uint8, scale: 0.03, zero_point: 15}
expect: |
  g (float[64] x) => (float[64] y) { y = HardSwish(x) }
expect_ledger: {c: dropped}
