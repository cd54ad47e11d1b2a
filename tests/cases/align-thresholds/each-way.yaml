version: 1
run: [align-thresholds]
graph: |
  g (float[4] x) => (bool[4] under, bool[4] over, bool[4] swapped, bool[4] beyond, bool[4] same)
  <float a = {0.6}, float b = {0.9}, float c = {0.9}, float d = {200}, float e = {0.6}> {
    under = Less(x, a)
    over = Greater(x, b)
    swapped = Less(c, x)
    beyond = Less(x, d)
    same = Equal(x, e)
  }
encodings: {x: {type: uint8, scale: 0.5}}
expect: |
  g (float[4] x) => (bool[4] under, bool[4] over, bool[4] swapped, bool[4] beyond, bool[4] same)
  <float a = {1}, float b = {0.5}, float c = {0.5}, float d = {200}, float e = {0.6}> {
    under = Less(x, a)
    over = Greater(x, b)
    swapped = Less(c, x)
    beyond = Less(x, d)
    same = Equal(x, e)
  }
expect_encodings:
  a: {type: uint8, scale: 0.5}
