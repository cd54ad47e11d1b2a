# 16896 is the bit pattern of 3.
version: 1
run: [cast-float16-islands, remove-dead-code]
graph: |
  g (float[4] x) => (float[4] y)
  <float k = {3}> {
    h = Mul(x, k)
    y = Exp(h)
  }
encodings:
  x: {type: uint8, scale: 0.004}
  h: float16
  y: {type: uint16, scale: 0.0004}
expect: |
  g (float[4] x) => (float[4] y)
  <float16 k = {16896}> {
    a = Cast<to = 10>(x)
    h = Mul(a, k)
    e = Exp(h)
    y = Cast<to = 1>(e)
  }
expect_ledger:
  h: moved
