version: 1
run: [constants-to-initializers]
graph: |
  g (float[2] x) => (float[2] y) { k = Constant<value_floats = [1.0, 2.0]>()  y = Mul(x, k) }
encodings: {k: {type: int8, scale: [0.5, 0.25]}}
expect: |
  g (float[2] x) => (float[2] y) <float[2] k = {1, 2}> { y = Mul(x, k) }
expect_encodings: {k: {type: int8, scale: [0.5, 0.25]}}
