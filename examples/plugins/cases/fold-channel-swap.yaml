version: 1
run: [fold-channel-swap]
graph: |
  g (float[1,3,4,4] x) => (float[1,2,4,4] y)
    <int64[3] order = {1, 2, 0}, float[2,3,1,1] w = {1, 2, 3, 4, 5, 6}> {
    swapped = Gather<axis = 1>(x, order)
    y = Conv(swapped, w)
  }
encodings:
  x: {type: uint8, scale: 0.0625}
  w: {type: int8, scale: [0.25, 0.5]}
  y: {type: uint8, scale: 1}
expect: |
  g (float[1,3,4,4] x) => (float[1,2,4,4] y) <float[2,3,1,1] w = {3, 1, 2, 6, 4, 5}> { y = Conv(x, w) }
expect_encodings: {w: {type: int8, scale: [0.25, 0.5]}}
expect_ledger: {w: moved}
