version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) { y = Ceil(x) }
encodings:
  x: {type: uint16, scale: 0.00001, zero_point: 32768}
  y: {type: uint16, scale: 0.125, zero_point: 32768}
expect: |
  g (float[4] x) => (float[4] y) <float zero = {0}> { is_positive = Greater(x, zero)  y = Cast<to = 1>(is_positive) }
