version: 1
run: [lower-ranks]
graph: |
  g (float[2,1,2,1,2,1] a, float[1,2,1,2,1,2] b) => (float[2,2,2,2,2,2] y) {
    y = Add(a, b)
  }
expect: unchanged
expect_declines: [rank-too-high]
