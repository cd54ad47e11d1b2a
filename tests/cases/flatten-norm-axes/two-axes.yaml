version: 1
run: [flatten-norm-axes, fold-constants]
graph: |
  g (float[3,2,2] x) => (float[3,2,2] y)
  <float[2,2] gain = {1, 2, 3, 4}> {
    y = LayerNormalization<axis = 1>(x, gain)
  }
expect: |
  g (float[3,2,2] x) => (float[3,2,2] y)
  <int64[3] rows = {1, -1, 4}, int64[3] whole = {3, 2, 2}, float[4] gain = {1, 2, 3, 4}> {
    r = Reshape(x, rows)
    n = LayerNormalization(r, gain)
    y = Reshape(n, whole)
  }
