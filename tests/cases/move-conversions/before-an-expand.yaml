version: 1
run: [remove-no-ops, tie-grids, move-conversions]
graph: |
  g (float[1,4] x) => (float[3,4] y)
  <int64[2] shape = {3, 4}> {
    a = Expand(x, shape)
    y = Identity(a)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  a: {type: uint8, scale: 0.05, zero_point: 128}
  y: {type: uint16, scale: 0.0002, zero_point: 32768}
expect: |
  g (float[1,4] x) => (float[3,4] y)
  <int64[2] shape = {3, 4}> {
    a = Requantize(x)
    y = Expand(a, shape)
  }
expect_ledger: {a: dropped}
