version: 1
run: [propagate-encodings, absorb-clamps]
graph: |
  g (float[1,1,64] x) => (float[1,1,64] y, float[1,1,64] z) <float[1,1,1] w = {1}> {
    a = Conv(x, w)
    y = Relu(a)
    b = Conv(x, w)
    z = Relu(b)
  }
encodings: {y: {type: uint8, scale: 0.01}, z: {type: uint8, scale: 0.01, zero_point: 1}}
expect: |
  g (float[1,1,64] x) => (float[1,1,64] y, float[1,1,64] z) <float[1,1,1] w = {1}> {
    y = Conv(x, w)
    b = Conv(x, w)
    z = Relu(b)
  }
expect_declines: [clamp-not-implied]
