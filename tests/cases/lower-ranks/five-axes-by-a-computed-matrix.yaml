version: 1
run: [lower-ranks]
graph: |
  g (float[2,1,3,4,2] x, float[2,1] w) => (float[2,1,3,4,1] y) {
    y = MatMul(x, w)
  }
expect: unchanged
