version: 1
run: [fold-channel-affine, batch-norm-to-conv]
graph: |
  g (float[1,1,4] x) => (float[1,2,4] y)
  <float[2,1,1] w = {1, 2}, float[2] gamma = {254, -1.27}, float[2] beta = {1, 2}, float[2] mean = {0, 0}, float[2] variance = {4, 1}> {
    c = Conv(x, w)
    y = BatchNormalization<epsilon = 0.0>(c, gamma, beta, mean, variance)
  }
encodings: {c: {type: uint8, scale: 0.002}}
expect: |
  g (float[1,1,4] x) => (float[1,2,4] y) <float[2,1,1] w = {1, 2}, float[2,1,1] gains = {127, -1.27}, float[2] shifts = {1, 2}> {
    c = Conv(x, w)
    y = Conv<group = 2>(c, gains, shifts)
  }
expect_encodings: {gains: {type: int8, scale: [1, 0.01]}}
