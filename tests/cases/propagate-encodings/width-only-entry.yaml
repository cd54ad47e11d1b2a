version: 1
run: [propagate-encodings]
graph: |
  g (float[8] x) => (float[8] y) { y = Relu(x) }
encodings: {x: {type: uint8, scale: 0.257}, y: {bits: 16}}
expect: unchanged
expect_encodings: {y: {type: uint16, scale: 0.001}}
expect_ledger: {y: changed}
