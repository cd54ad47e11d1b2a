version: 1
run: [match-widths, check-target]
graph: |
  g (float[64] a, float[64] b) => (float[64] y) { y = Add(a, b) }
encodings:
  a: {type: uint8, scale: 0.256, zero_point: 3}
  b: {type: uint16, scale: 0.0001}
  y: {type: uint8, scale: 0.512, zero_point: 2}
expect: |
  g (float[64] a, float[64] b) => (float[64] y) { wide = Requantize(a)  sum = Add(wide, b)  y = Requantize(sum) }
expect_encodings:
  wide: {type: uint16, scale: 0.001, zero_point: 768}
  sum: {type: uint16, scale: 0.002, zero_point: 512}
