version: 1
run: [lower-ranks]
graph: |
  g (float[1,2,2,2,3] x) => (float[1,2,2,2,3] y) {
    y = Gelu(x)
  }
expect: |
  g (float[1,2,2,2,3] x) => (float[1,2,2,2,3] y)
  <int64[2] flat = {1, 24}, int64[5] whole = {1, 2, 2, 2, 3}> {
    f = Reshape(x, flat)
    a = Gelu(f)
    y = Reshape(a, whole)
  }
