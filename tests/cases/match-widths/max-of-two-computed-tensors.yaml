version: 1
run: [match-widths, check-target]
graph: |
  g (float[64] a, float[64] b) => (float[64] y) { y = Max(a, b) }
encodings:
  a: &narrow {type: uint8, scale: 0.256, zero_point: 3}
  b: *narrow
  y: *narrow
expect: |
  g (float[64] a, float[64] b) => (float[64] y) {
    first = Requantize(a)
    second = Requantize(b)
    larger = Max(first, second)
    y = Requantize(larger)
  }
expect_encodings:
  larger: {type: uint16, scale: 0.001, zero_point: 768}
