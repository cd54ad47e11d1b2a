version: 1
run: [pad-by-concat, check-target]
graph: |
  g (float[2,2] x) => (float[2,3] y, float[2,3] z)
  <int64[4] end = {0, 0, 0, 1}, int64[4] start = {0, 1, 0, 0}, float fill = {2}> {
    y = Pad(x, end, fill)
    z = Pad(x, start)
  }
encodings: {x: &grid {type: uint8, scale: 0.5}, y: *grid, z: *grid}
expect: |
  g (float[2,2] x) => (float[2,3] y, float[2,3] z)
  <float[2,1] border = {2, 2}, int64[4] start = {0, 1, 0, 0}> {
    y = Concat<axis = 1>(x, border)
    z = Pad(x, start)
  }
expect_encodings: {border: {type: uint8, scale: 0.007843137}}
