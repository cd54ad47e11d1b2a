version: 1
run: [apply-rules]
graph: |
  g (float[1,3,6,4] x) => (float[1,12,2,3] y)
  <int64[6] a = {1, 3, 2, 2, 3, 2}, int64[4] b = {1, 12, 2, 3}> {
    apart = Reshape(x, a)
    moved = Transpose<perm = [0, 3, 5, 1, 2, 4]>(apart)
    y = Reshape(moved, b)
  }
expect: unchanged
expect_declines: [constraint-fails]
