version: 1
run: [apply-rules]
graph: |
  g (float[1,2,4,1] x) => (float[1,2,4,1] y)
  <int64[3] axes = {0, 2, 3}, float count = {4}, float[2] gain = {1, 2}, float[2] offset = {3, 4}> {
    mean = ReduceMean(x, axes)
    c = Sub(x, mean)
    sum = ReduceSumSquare<keepdims = 0>(c, axes)
    v = Div(sum, count)
    m = Squeeze(mean, axes)
    y = BatchNormalization(x, gain, offset, m, v)
  }
expect: |
  g (float[1,2,4,1] x) => (float[1,2,4,1] y)
  <float[2] gain = {1, 2}, float[2] offset = {3, 4}> {
    y = InstanceNormalization(x, gain, offset)
  }
