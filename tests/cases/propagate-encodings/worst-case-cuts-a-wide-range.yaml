# The slope asks for -1280, but the MatMul cannot go below -(1 + 2) * 2.55.
version: 1
run: [propagate-encodings]
graph: |
  g (float[64,2] x) => (float[64,1] y) <float[2,1] w = {1, -2}> { c = MatMul(x, w)  y = LeakyRelu<alpha = 0.001>(c) }
encodings: {x: {type: uint8, scale: 0.01}, y: {type: uint8, scale: 0.01, zero_point: 128}}
expect: unchanged
expect_encodings: {c: {type: uint8, scale: 0.03509174, zero_point: 218}}
