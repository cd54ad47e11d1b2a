version: 1
run: [sink-transposes]
graph: |
  g (float[2,2] a, float[2,2] b) => (float[2,2] y) {
    c = Transpose<perm = [1, 0]>(a)
    y = Sub(c, b)
  }
encodings:
  a: {type: uint8, scale: 0.05, zero_point: 128}
  b: {type: uint8, scale: 0.1, zero_point: 100}
  c: {type: uint8, scale: 0.05, zero_point: 128}
  y: {type: uint8, scale: 0.1, zero_point: 100}
expect: unchanged
