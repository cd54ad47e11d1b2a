version: 1
run: [apply-rules]
graph: |
  g (float[1,2,H,W] x) => (float[1,2,H,W] y)
  <float[2] gain = {1, 2}, float[2] offset = {3, 4}> {
    y = GroupNormalization<num_groups = 1>(x, gain, offset)
  }
expect: unchanged
expect_declines: [constraint-fails]
