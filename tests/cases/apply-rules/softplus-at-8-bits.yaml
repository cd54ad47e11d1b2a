version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y) { y = Softplus(x) }
encodings: {x: {type: uint8, scale: 0.03, zero_point: 100}}
expect: unchanged
