# floor((i + 0.5) / 2 - 0.5), clamped.
version: 1
run: [respell-resize, remove-no-ops]
graph: |
  g (float[1,1,1,3] x) => (float[1,1,1,6] y)
  <float[4] s = {1, 1, 1, 2}> {
    y = Resize<nearest_mode = "floor">(x, , s)
  }
expect: |
  g (float[1,1,1,3] x) => (float[1,1,1,6] y)
  <int64[6] at = {0, 0, 0, 1, 1, 2}> {
    y = Gather<axis = 3>(x, at)
  }
