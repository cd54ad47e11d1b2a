version: 1
run: [fix-output-grids]
graph: |
  g (float[8,8] x) => (float[8,8] y) { s = Sigmoid(x)  y = Transpose(s) }
encodings:
  x: {type: uint16, scale: 0.001, zero_point: 30000}
  s: {type: uint16, scale: 0.000015259022}
  y: {type: uint16, scale: 0.000015259022}
expect: unchanged
expect_encodings: {s: {type: uint16, scale: 0.0000152587890625}, y: {same_as: s}}
expect_ledger: {s: changed, y: changed}
