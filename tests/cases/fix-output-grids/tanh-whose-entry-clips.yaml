version: 1
run: [fix-output-grids, clip-between-grids]
graph: |
  g (float[64] x) => (float[64] y) { y = Tanh(x) }
encodings: {x: {type: uint16, scale: 0.0001, zero_point: 30000}, y: {type: uint16, scale: 0.00001, zero_point: 20000}}
expect: |
  g (float[64] x) => (float[64] y) <float low = {-0.2}, float high = {0.45535}> { t = Tanh(x)  y = Clip(t, low, high) }
expect_encodings: {t: {type: uint16, scale: 0.000030517578125, zero_point: 32768}}
