version: 1
run: [fold-channel-swap]
graph: |
  g (float[1,2,4,4] x) => (float[1,1,4,4] y, float[1,2,4,4] swapped)
    <int64[2] order = {1, 0}, float[1,2,1,1] w = {1, 2}> {
    swapped = Gather<axis = 1>(x, order)
    y = Conv(swapped, w)
  }
expect: unchanged
expect_declines: [inner-value-read]
