version: 1
run: [pad-average-pools]
graph: |
  g (float[1,1,6] x) => (float[1,1,4] y) {
    y = AveragePool<kernel_shape = [3], strides = [2], pads = [1, 1], ceil_mode = 1, count_include_pad = 1>(x)
  }
expect: |
  g (float[1,1,6] x) => (float[1,1,4] y)
  <int64[6] ends = {0, 0, 1, 0, 0, 1}> {
    p = Pad(x, ends)
    y = AveragePool<kernel_shape = [3], strides = [2], pads = [0, 1]>(p)
  }
