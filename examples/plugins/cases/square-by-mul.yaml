version: 1
run: [square-by-mul]
graph: |
  g (float[4] x) => (float[4] y) <float two = {2}, float three = {3}> { a = Pow(x, two)  y = Pow(a, three) }
encodings: {two: {type: uint8, scale: 0.125}}
expect: |
  g (float[4] x) => (float[4] y) <float three = {3}> { a = Mul(x, x)  y = Pow(a, three) }
expect_ledger: {two: dropped}
