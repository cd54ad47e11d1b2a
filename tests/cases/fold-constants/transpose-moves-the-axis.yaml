# The entry states no axis and the weight is square, so only the MatMul can tell.
version: 1
run: [fold-constants]
graph: |
  g (float[1,2] x) => (float[1,2] y) <float[2,2] w = {1, 2, 3.1, 4}> { t = Transpose(w)  y = MatMul(x, t) }
encodings: {w: {type: int8, scale: [0.5, 0.25]}}
expect: |
  g (float[1,2] x) => (float[1,2] y) <float[2,2] t = {1, 3, 2, 4}> { y = MatMul(x, t) }
expect_encodings: {t: {type: int8, scale: [0.5, 0.25], axis: 1}}
expect_ledger: {w: moved}
