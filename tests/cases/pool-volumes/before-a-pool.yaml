version: 1
run: [pool-volumes]
graph: |
  g (float[1,2,3,2,2] x) => (float[1,2,1] y)
  <int64[3] flat = {1, 2, 12}> {
    a = Reshape(x, flat)
    y = GlobalAveragePool(a)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  a: {type: uint8, scale: 0.05, zero_point: 128}
  y: {type: uint8, scale: 0.1, zero_point: 100}
expect: |
  g (float[1,2,3,2,2] x) => (float[1,2,1] y)
  <int64[4] image = {1, 6, 2, 2}, int64[3] back = {1, 2, 1}> {
    b = Transpose<perm = [0, 2, 3, 4, 1]>(x)
    c = Reshape(b, image)
    d = Transpose<perm = [0, 3, 1, 2]>(c)
    e = GlobalAveragePool(d)
    y = Reshape(e, back)
  }
expect_ledger: {a: dropped}
