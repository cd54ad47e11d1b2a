version: 1
run: [fold-pads]
graph: |
  g (float[1,1,2] x) => (float[1,1,5] y) <float[1,1,1] w = {1}, int64[6] pads = {0, 0, 1, 0, 0, 2}, float one = {1}> {
    p = Pad(x, pads, one)
    y = Conv(p, w)
  }
expect: unchanged
expect_declines: [parameters-misfit]
