version: 1
run: [convert-computed-weights, check-target]
graph: |
  g (float[4,4] a, float[4,4] b) => (float[4,4] y) { y = MatMul(a, b) }
encodings:
  a: {type: uint16, scale: 0.0001, zero_point: 30000}
  b: {type: uint16, scale: 0.0001, zero_point: 32768}
  y: {type: uint16, scale: 0.001, zero_point: 30000}
expect: |
  g (float[4,4] a, float[4,4] b) => (float[4,4] y) { signed = Requantize(b)  y = MatMul(a, signed) }
expect_encodings: {signed: {type: int16, scale: 0.000100392169}}  # 3.2767 / 32639
