# The activation reaches -0.5..2.05. With a slope of 0.1 its input must reach -5..2.05.
version: 1
run: [propagate-encodings]
graph: |
  g (float[1,1,64] x) => (float[1,1,64] y) <float[1,1,1] w = {9}> { c = Conv(x, w)  y = LeakyRelu<alpha = 0.1>(c) }
encodings: {y: {type: uint8, scale: 0.01, zero_point: 50}}
expect: unchanged
expect_encodings: {c: {type: uint8, scale: 0.0277027, zero_point: 181}, x: none}
