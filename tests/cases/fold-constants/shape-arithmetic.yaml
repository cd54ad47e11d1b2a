# The second Shape can fold only once the first has settled the Reshape's type.
version: 1
run: [fold-constants]
graph: |
  g (float[2,3,4] x) => (float[2,12] y) <int64[1] rest = {-1}> {
    batch = Shape<end = 1>(x)
    target = Concat<axis = 0>(batch, rest)
    flat = Reshape(x, target)
    again = Shape(flat)
    y = Expand(flat, again)
  }
expect: |
  g (float[2,3,4] x) => (float[2,12] y) <int64[2] target = {2, -1}, int64[2] again = {2, 12}> {
    flat = Reshape(x, target)
    y = Expand(flat, again)
  }
