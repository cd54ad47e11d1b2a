version: 1
run: [sink-transposes]
graph: |
  g (float[2,3] a, float[2,3] b) => (float[3,2] y) {
    c = Transpose<perm = [1, 0]>(a)
    d = Transpose<perm = [1, 0]>(b)
    y = Sub(c, d)
  }
encodings:
  a: {type: uint8, scale: 0.05, zero_point: 128}
  b: {type: uint8, scale: 0.1, zero_point: 100}
  c: {type: uint8, scale: 0.05, zero_point: 128}
  d: {type: uint8, scale: 0.1, zero_point: 100}
  y: {type: uint8, scale: 0.1, zero_point: 100}
expect: |
  g (float[2,3] a, float[2,3] b) => (float[3,2] y) {
    c = Sub(a, b)
    y = Transpose<perm = [1, 0]>(c)
  }
expect_ledger: {c: dropped, d: dropped}
