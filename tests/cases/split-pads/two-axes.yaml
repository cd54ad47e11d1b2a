version: 1
run: [split-pads]
graph: |
  g (float[2,2] x) => (float[3,4] y) <int64[4] pads = {0, 1, 2, 0}, int64[2] axes = {1, 0}> { y = Pad(x, pads, , axes) }
expect: |
  g (float[2,2] x) => (float[3,4] y) <int64[4] rows = {1, 0, 0, 0}, int64[4] columns = {0, 0, 0, 2}> {
    a = Pad(x, rows)
    y = Pad(a, columns)
  }
