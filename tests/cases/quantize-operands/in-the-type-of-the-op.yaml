version: 1
run: [quantize-operands]
graph: |
  g (float[2] x) => (float[2] y) <float[2] bare = {0, 65.535}, float[2] narrow = {-1, 900}> { a = Add(x, bare)  y = Mul(a, narrow) }
encodings:
  x: {type: uint16, scale: 0.001}
  a: {type: uint16, scale: 0.002}
  y: {type: uint16, scale: 0.2, zero_point: 1000}
  narrow: {type: int8, scale: 0.5}
expect: |
  g (float[2] x) => (float[2] y) <float[2] bare = {0, 65.535}, float[2] narrow = {-1, 63.5}> { a = Add(x, bare)  y = Mul(a, narrow) }
expect_encodings: {bare: {type: uint16, scale: 0.001}, narrow: {type: uint16, scale: 0.5, zero_point: 128}}
expect_ledger: {narrow: changed}
