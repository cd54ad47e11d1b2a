version: 1
run: []
graph: |
  g (float[1,1,4] x) => (float[1,1,4] y) <float[1,1,1] w = {1}, float[1] b = {1}> { y = Conv(x, w, b) }
encodings: {w: {type: int8, scale: 0.01}, b: {type: int32, scale: 0.0001}, y: {type: uint8, scale: 0.01}}
expect: unchanged
expect_encodings: {x: none, b: none}
expect_ledger: {b: dropped}
expect_diagnostics: [missing-encoding x]
