# The code 200 becomes 200 * 128, the most that stays under 32639.
version: 1
run: [legalise-weights]
graph: |
  g (float[1,2] x) => (float[1,1] y)
  <float[2,1] w = {-0.5, 2}> {
    y = MatMul(x, w)
  }
encodings:
  x: {type: uint16, scale: 0.0002, zero_point: 32768}
  w: {type: uint8, scale: 0.01, zero_point: 50}
  y: {type: uint16, scale: 0.0002, zero_point: 32768}
expect: unchanged
expect_encodings:
  w: {type: int16, scale: 0.000078125}
expect_ledger:
  w: changed
