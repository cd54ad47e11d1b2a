version: 1
run: [lower-gather-nd, remove-no-ops, merge-moves]
graph: |
  g (float[2,3] x) => (float[2] y)
  <int64[2,2] at = {1, 0, 0, -1}> {
    y = GatherND(x, at)
  }
expect: |
  g (float[2,3] x) => (float[2] y)
  <int64[2] rows = {6, -1}, int64[2] at = {3, 2}, int64[1] two = {2}> {
    r = Reshape(x, rows)
    p = Gather(r, at)
    y = Reshape(p, two)
  }
