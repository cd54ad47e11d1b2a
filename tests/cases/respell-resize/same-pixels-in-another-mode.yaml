version: 1
run: [respell-resize]
graph: |
  g (float[1,1,2,2] x) => (float[1,1,4,4] y)
  <float[4] s = {1, 1, 2, 2}> {
    y = Resize(x, , s)
  }
expect: |
  g (float[1,1,2,2] x) => (float[1,1,4,4] y)
  <float[4] s = {1, 1, 2, 2}> {
    y = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(x, , s)
  }
