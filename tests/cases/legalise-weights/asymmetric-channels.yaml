# The first channel overshoots by one code and is clamped. The second needs a new scale.
version: 1
run: [legalise-weights]
graph: |
  g (float[1,1] x) => (float[1,2] y) <float[1,2] w = {128, 254}> { y = MatMul(x, w) }
encodings: {w: {type: uint8, scale: [1, 1], zero_point: [127, 0]}}
expect: |
  g (float[1,1] x) => (float[1,2] y) <float[1,2] w = {127, 254}> { y = MatMul(x, w) }
expect_encodings: {w: {type: int8, scale: [1, 2], axis: 1}}
expect_ledger: {w: changed}
