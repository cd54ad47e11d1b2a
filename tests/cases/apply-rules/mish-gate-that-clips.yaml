version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) {
    soft = Softplus(x)
    t = Tanh(soft)
    y = Mul(t, x)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  soft: {type: uint8, scale: 0.004}
expect: unchanged
expect_declines: [inner-encoding]
