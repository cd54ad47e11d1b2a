# The Conv's grid clips, so a barrier would have to stand between the two.
version: 1
run: [spell-out-slopes]
graph: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y)
  <float[2,1,1,1] w = {1, 1}, float[2,1,1] slopes = {0.5, 0.25}> {
    a = Conv<group = 2>(x, w)
    y = PRelu(a, slopes)
  }
encodings:
  x: {type: uint16, scale: 0.001, zero_point: 32768}
  a: {type: uint16, scale: 0.0001, zero_point: 32768}
  y: {type: uint16, scale: 0.001, zero_point: 32768}
expect: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y)
  <float[2,1,1,1] w = {1, 1}, float[2,1,1] slopes = {0.5, 0.25}, float zero = {0}> {
    a = Conv<group = 2>(x, w)
    positive = Greater(a, zero)
    sloped = Mul(a, slopes)
    y = Where(positive, a, sloped)
  }
