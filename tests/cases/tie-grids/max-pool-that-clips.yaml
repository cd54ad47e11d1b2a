version: 1
run: [tie-grids, clip-between-grids]
graph: |
  g (float[1,1,64] x) => (float[1,1,63] y) { y = MaxPool<kernel_shape = [2]>(x) }
encodings: {x: {type: uint8, scale: 0.1}, y: {type: uint8, scale: 0.04}}
expect: |
  g (float[1,1,64] x) => (float[1,1,63] y) <float low = {0}, float high = {10.2}> {
    pooled = MaxPool<kernel_shape = [2]>(x)
    y = Clip(pooled, low, high)
  }
expect_encodings: {pooled: {same_as: x}}
