version: 1
run: [fold-pads]
graph: |
  g (float[1,1,2] x) => (float[1,1,4] y) <float[1,1,3] w = {1, 2, 3}, int64[6] pads = {0, 0, 1, 0, 0, 2}> {
    p = Pad(x, pads)
    y = Conv<pads = [1, 0]>(p, w)
  }
encodings: {x: {type: uint8, scale: 0.1, zero_point: 9}, p: {type: uint8, scale: 0.1, zero_point: 9}}
expect: |
  g (float[1,1,2] x) => (float[1,1,4] y) <float[1,1,3] w = {1, 2, 3}> { y = Conv<pads = [2, 2]>(x, w) }
expect_ledger: {p: dropped}
