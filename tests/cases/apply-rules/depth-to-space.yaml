version: 1
run: [apply-rules]
graph: |
  g (float[1,12,2,3] x) => (float[1,3,4,6] y)
  <int64[6] a = {1, 2, 2, 3, 2, 3}, int64[4] b = {1, 3, 4, 6}> {
    apart = Reshape(x, a)
    moved = Transpose<perm = [0, 3, 4, 1, 5, 2]>(apart)
    y = Reshape(moved, b)
  }
expect: |
  g (float[1,12,2,3] x) => (float[1,3,4,6] y) {
    y = DepthToSpace<blocksize = 2>(x)
  }
