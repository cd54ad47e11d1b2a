version: 1
run: [apply-rules, remove-no-ops, fold-constants]
graph: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y)
  <float[2] gain = {1, 2}, float[2] offset = {3, 4}> {
    y = GroupNormalization<num_groups = 1>(x, gain, offset)
  }
expect: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] y)
  <int64[3] grouped = {0, 1, -1}, int64[4] shape = {1, 2, 2, 2}, float[1] one = {1}, float[1] zero = {0},
   float[2,1,1] gain = {1, 2}, float[2,1,1] offset = {3, 4}> {
    g = Reshape(x, grouped)
    n = InstanceNormalization(g, one, zero)
    r = Reshape(n, shape)
    s = Mul(r, gain)
    y = Add(s, offset)
  }
