version: 1
run: [convert-computed-weights, check-target]
target: htp-v68
graph: |
  g (float[2,2] a, float[2,2] b) => (float[2,2] y) {
    y = MatMul(a, b)
  }
encodings:
  a: {type: uint16, scale: 0.0002, zero_point: 32768}
  b: {type: uint16, scale: 0.0002, zero_point: 32768}
  y: {type: uint16, scale: 0.002, zero_point: 32768}
expect: |
  g (float[2,2] a, float[2,2] b) => (float[2,2] y) {
    n = Requantize(b)
    y = MatMul(a, n)
  }
expect_encodings:
  n: {type: int8, scale: 0.0516016}
expect_diagnostics: [approximation b]
