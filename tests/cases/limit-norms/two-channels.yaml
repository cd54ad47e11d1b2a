version: 1
run: [insert-barriers, limit-norms]
graph: |
  g (float[1,1,8] x) => (float[1,2,2,2] y)
  <float[1] one = {1}, float[1] zero = {0}, int64[4] image = {1, 2, 2, 2}, float[2,1,1] gain = {0.5, -1}, float[2,1,1] offset = {1, 0}> {
    n = InstanceNormalization(x, one, zero)
    r = Reshape(n, image)
    m = Mul(r, gain)
    y = Add(m, offset)
  }
encodings:
  x: {type: uint16, scale: 0.0002, zero_point: 32768}
  n: {type: uint16, scale: 0.00006103515625, zero_point: 32768}
  r: {type: uint16, scale: 0.00006103515625, zero_point: 32768}
  gain: {type: uint16, scale: 0.125, zero_point: 32768}
  offset: {type: uint16, scale: 0.125, zero_point: 32768}
  m: {type: uint16, scale: 0.125, zero_point: 32768}
  y: {type: uint16, scale: 0.125, zero_point: 32768}
expect: |
  g (float[1,1,8] x) => (float[1,2,2,2] y)
  <float[1] one = {1}, float[1] zero = {0}, int64[4] image = {1, 2, 2, 2}, float[2,1,1] gain = {0.5, -1}, float[2,1,1] offset = {1, 0},
    float[2,1,1] lowest = {-0.25, -2.25}, float[2,1,1] highest = {2.25, 2.25}> {
    n = InstanceNormalization(x, one, zero)
    r = Reshape(n, image)
    m = Mul(r, gain)
    a = Add(m, offset)
    b = Max(a, lowest)
    y = Min(b, highest)
  }
