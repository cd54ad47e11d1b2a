version: 1
run: [legalise-activations]
graph: |
  g (float[64] x) => (float[64] y) { y = Neg(x) }
encodings: {x: {type: int16, scale: 0.0001, zero_point: -8}, y: {type: uint4, scale: 0.25, zero_point: 3}}
expect: |
  g (float[64] x) => (float[64] y) <float low = {-0.75}, float high = {3}> { wide = Neg(x)  y = Clip(wide, low, high) }
expect_encodings: {x: {type: uint16, scale: 0.0001, zero_point: 32760}, y: {type: uint8, scale: 0.25, zero_point: 3}}
expect_ledger: {y: changed}
