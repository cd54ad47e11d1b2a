version: 1
run: [check-target]
graph: |
  g (float[1,1,2,2] x) => (float[1,1,4,4] resized, float[1,1,2,2] erf, float[1,1,2,2] mixed, float[1,1,2,2] half)
  <float[4] scales = {1, 1, 2, 2}> {
    resized = Resize<nearest_mode = "floor">(x, , scales)
    erf = Erf(x)
    mixed = Neg(x)
    half = Abs(x)
  }
encodings:
  x: {type: uint8, scale: 0.01}
  resized: {type: uint8, scale: 0.01}
  erf: {type: uint8, scale: 0.01}
  mixed: {type: uint16, scale: 0.01, zero_point: 255}
  half: float16
expect: unchanged
expect_diagnostics: [target-miscomputes resized, not-integer erf, not-integer mixed, not-integer half]
