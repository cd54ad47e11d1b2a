version: 1
run: [fold-constants]
graph: |
  g (float[1,4] x) => (float[1,4] y) <float[2,2] w = {1, 2, 3, 4}, int64[2] shape = {1, 4}> {
    k = Reshape(w, shape)
    y = Mul(x, k)
  }
encodings: {w: {type: int8, scale: [0.5, 0.25], axis: 0}}
expect: |
  g (float[1,4] x) => (float[1,4] y) <float[1,4] k = {1, 2, 3, 4}> { y = Mul(x, k) }
expect_encodings: {k: {type: int8, scale: [0.5, 0.5, 0.25, 0.25], axis: 1}}
expect_ledger: {w: changed}
