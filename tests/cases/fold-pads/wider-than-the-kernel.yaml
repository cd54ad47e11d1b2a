version: 1
run: [fold-pads]
graph: |
  g (float[1,1,2] x) => (float[1,1,3] y) <float[1,1,1] w = {1}, int64[6] pads = {0, 0, 0, 0, 0, 1}> {
    p = Pad(x, pads)
    y = Conv(p, w)
  }
expect: unchanged
expect_declines: [parameters-misfit]
