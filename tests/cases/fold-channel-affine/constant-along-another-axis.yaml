version: 1
run: [fold-channel-affine]
graph: |
  g (float[1,1,2] x) => (float[1,2,2] y) <float[2,1,1] w = {1, 2}, float[2] k = {2, 4}> { c = Conv(x, w)  y = Mul(c, k) }
expect: unchanged
