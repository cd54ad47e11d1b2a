version: 1
run: [fuse-matmul-bias]
graph: |
  g (float[N,3,2] x) => (float[N,3,1] y) <float[2,1] w = {1, 2}, float[1] b = {3}> { p = MatMul(x, w)  y = Add(b, p) }
expect: |
  g (float[N,3,2] x) => (float[N,3,1] y)
  <float[2,1] w = {1, 2}, float[1] b = {3}, int64[2] flat = {-1, 2}, int64[3] back = {-1, 3, 1}> {
    rows = Reshape(x, flat)
    sums = Gemm(rows, w, b)
    y = Reshape(sums, back)
  }
