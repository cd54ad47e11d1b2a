version: 1
run: []
graph: |
  g (float[64] x) => (float[64] y) { narrow = Identity(x)  y = Add(narrow, x) }
encodings: {x: {type: uint8, scale: 0.1}, narrow: {type: uint8, scale: 0.02}, y: {type: uint8, scale: 0.12}}
expect: |
  g (float[64] x) => (float[64] y) <float low = {0}, float high = {5.1}> { narrow = Clip(x, low, high)  y = Add(narrow, x) }
