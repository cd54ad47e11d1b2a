version: 1
run: [apply-rules]
graph: |
  g (float[4] x) => (float[4] y)
  <float zero = {0}> {
    broken = IsNaN(x)
    y = Where(broken, zero, x)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
expect: |
  g (float[4] x) => (float[4] y) {
    y = Identity(x)
  }
