# The fixed grid ends at 32767 / 32768, which the Mul makes two steps of y.
version: 1
run: []
graph: |
  g (float[64] x) => (float[64] y) <float gain = {65.535}> { t = Tanh(x)  y = Mul(t, gain) }
encodings: {x: {type: uint16, scale: 0.001}, y: {type: uint16, scale: 0.001}}
expect: unchanged
expect_encodings: {t: {type: uint16, scale: 0.000030517578125, zero_point: 32768}}
