version: 1
run: [fold-constants]
graph: |
  g (float[1] x) => (float[1] y) <float[1] k = {2.2}> { square = Mul(k, k)  y = Add(x, square) }
encodings: {k: {type: uint8, scale: 1}}
expect: |
  g (float[1] x) => (float[1] y) <float[1] square = {4}> { y = Add(x, square) }
expect_ledger: {k: dropped}
