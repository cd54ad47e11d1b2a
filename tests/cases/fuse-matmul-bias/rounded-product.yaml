version: 1
run: [fuse-matmul-bias]
graph: |
  g (float[3,2] x) => (float[3,1] y) <float[2,1] w = {1, 2}, float[1] b = {3}> { p = MatMul(x, w)  y = Add(p, b) }
encodings: {p: {type: uint8, scale: 0.1}}
expect: unchanged
expect_declines: [inner-encoding]
