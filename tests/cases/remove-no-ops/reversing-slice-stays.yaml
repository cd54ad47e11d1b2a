version: 1
run: [remove-no-ops]
graph: |
  g (float[3] x) => (float[3] y) <int64[1] last = {-1}, int64[1] past = {-9}, int64[1] axis = {0}> {
    y = Slice(x, last, past, axis, last)
  }
expect: unchanged
