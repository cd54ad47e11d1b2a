version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[2,2] y) <int64[2] s = {2, 2}> { y = Reshape<allowzero = 1>(x, s) }
expect: |
  g (float[4] x) => (float[2,2] y) <int64[2] s = {2, 2}> { y = Reshape(x, s) }
