version: 1
run: [check-target]
graph: |
  g (float[1,2,2,2] x) => (float[1,2,2,2] scaled, float[1,2,3,3] padded, float[1,2,2,2] silu)
  <float[2,1,1,1] w = {1, 2}, float[2,1,1,1] v = {1, 2}, float[2,1,1] k = {1, 2}> {
    scaled = Conv<group = 2>(x, w)
    padded = Conv<group = 2, pads = [1, 0, 0, 1]>(x, v)
    shifted = Add(x, k)
    gate = Sigmoid(shifted)
    silu = Mul(shifted, gate)
  }
encodings:
  x: &wide {type: uint16, scale: 0.0001}
  w: {type: uint8, scale: 0.01}
  v: {type: int8, scale: 0.02}
  gate: {type: uint16, scale: 0.0000152587890625}
  k: *wide
  scaled: *wide
  padded: *wide
  shifted: *wide
  silu: *wide
expect: unchanged
expect_diagnostics: [target-miscomputes scaled, inexact-on-target scaled, not-integer padded,
                     target-miscomputes silu]
