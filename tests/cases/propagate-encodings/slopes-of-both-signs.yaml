# y reaches -0.55..2. The slope 0.5 needs -1.1, the slope -4 needs -0.5, and the slope 0 nothing.
version: 1
run: [propagate-encodings]
graph: |
  g (float[64,3] x) => (float[64,3] y) <float[3] slopes = {0.5, -4, 0}> { c = Exp(x)  y = PRelu(c, slopes) }
encodings: {y: {type: uint8, scale: 0.01, zero_point: 55}}
expect: unchanged
expect_encodings: {c: {type: uint8, scale: 0.01219512, zero_point: 91}}
