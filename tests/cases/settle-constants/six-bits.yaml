version: 1
run: [settle-constants]
target: onnx
graph: |
  g (float[4] x) => (float[4] y)
  <float[4] k = {0, 1, 2, 100}> {
    y = Add(x, k)
  }
encodings:
  k: {type: uint6, scale: 1}
expect: unchanged
expect_encodings:
  k: {type: uint8, scale: 1}
expect_ledger:
  k: changed
