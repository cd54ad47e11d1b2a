version: 1
run: [spell-out-slopes]
graph: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y)
  <float[2,1,1] slope = {0.25, 0.5}> {
    y = PRelu(x, slope)
  }
encodings:
  x: {type: uint16, scale: 0.0002, zero_point: 32768}
  y: {type: uint16, scale: 0.0002, zero_point: 32768}
expect: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y)
  <float[2,1,1] slope = {0.25, 0.5}, float zero = {0}> {
    up = Greater(x, zero)
    leak = Mul(x, slope)
    y = Where(up, x, leak)
  }
