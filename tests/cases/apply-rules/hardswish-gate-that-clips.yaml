# The gate's grid ends at 0.51, so the simulation is not a HardSwish.
version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) { a = HardSigmoid<alpha = 0.16666667>(x)  y = Mul(x, a) }
encodings: {x: {type: uint8, scale: 0.05, zero_point: 128}, a: {type: uint8, scale: 0.002}}
expect: unchanged
expect_declines: [inner-encoding]
