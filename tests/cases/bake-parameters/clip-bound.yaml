version: 1
run: [bake-parameters]
graph: |
  g (float[8] x) => (float[8] y) <float top = {0.6}> { y = Clip(x, , top) }
encodings: {top: {type: uint8, scale: 0.5}}
expect: |
  g (float[8] x) => (float[8] y) <float top = {0.5}> { y = Clip(x, , top) }
expect_encodings: {top: none}
expect_ledger: {top: dropped}
