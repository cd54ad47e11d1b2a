version: 1
run: [apply-rules]
graph: |
  g (float[4] a, float[4] b) => (bool[4] y) { y = GreaterOrEqual(a, b) }
encodings: {a: &grid {type: uint16, scale: 0.5}, b: *grid}
expect: unchanged
