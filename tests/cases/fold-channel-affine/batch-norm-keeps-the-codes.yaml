# The factors are 4 / sqrt(4) = 2 and -3 / sqrt(1) = -3. The second channel's grid is mirrored.
version: 1
run: [fold-channel-affine]
graph: |
  g (float[1,1,4] x) => (float[1,2,4] y)
  <float[2,1,1] w = {1.01, 2}, float[2] b = {1, 2},
   float[2] gamma = {4.2, -3}, float[2] beta = {10, 20}, float[2] mean = {3, 1}, float[2] variance = {4, 1}> {
    c = Conv(x, w, b)
    y = BatchNormalization<epsilon = 0.0>(c, gamma, beta, mean, variance)
  }
encodings: {w: {type: int8, scale: [0.5, 0.25]}, gamma: {type: int8, scale: 1}}
expect: |
  g (float[1,1,4] x) => (float[1,2,4] y) <float[2,1,1] w = {2, -6}, float[2] b = {6, 17}> { y = Conv(x, w, b) }
expect_encodings: {w: {type: int8, scale: [1, 0.75], zero_point: [0, -1]}}
expect_ledger: {w: changed, gamma: dropped}
