version: 1
run: [merge-duplicates]
graph: |
  g (float[2,3] x) => (float[3,2] y) {
    a = Transpose(x)
    b = Transpose(x)
    c = Transpose(x)
    y = Sum(a, b, c)
  }
encodings:
  c: {type: uint8, scale: 0.05, zero_point: 128}
expect: |
  g (float[2,3] x) => (float[3,2] y) {
    a = Transpose(x)
    c = Transpose(x)
    y = Sum(a, a, c)
  }
