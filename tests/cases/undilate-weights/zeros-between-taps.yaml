version: 1
run: [undilate-weights]
graph: |
  g (float[1,1,3] x) => (float[1,1,5] y)
  <float[1,1,2] w = {1, 2}> {
    y = ConvTranspose<dilations = [2]>(x, w)
  }
expect: |
  g (float[1,1,3] x) => (float[1,1,5] y)
  <float[1,1,3] w = {1, 0, 2}> {
    y = ConvTranspose<kernel_shape = [3]>(x, w)
  }
