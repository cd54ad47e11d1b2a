version: 1
run: []
graph: |
  g (float[1,1,8] x) => (float[1,1,8] y) <float[1,1,1] w = {1}, float[1] two = {2}, float[1] one = {1}> {
    c = Conv(x, w)
    y = BatchNormalization<epsilon = 0.0>(c, two, two, one, one)
  }
encodings: {x: {type: uint8, scale: 0.5}, w: {type: int8, scale: 0.25}, y: {type: uint8, scale: 1}}
expect: |
  g (float[1,1,8] x) => (float[1,1,8] y) <float[1,1,1] w = {2}, float[1] b = {0}> { y = Conv(x, w, b) }
expect_encodings: {w: {type: int8, scale: 0.5}, b: {type: int32, scale: 0.25}}
expect_ledger: {w: changed}
