# Boxes and scores on one 8-bit grid would leave the scores no codes.
version: 1
run: [propagate-encodings, report-holes]
graph: |
  g (float[2] boxes, float[2] scores) => (float[4] y) { y = Concat<axis = 0>(boxes, scores) }
encodings: {boxes: {type: uint8, scale: 2.5}, scores: {type: uint8, scale: 0.004}}
expect: unchanged
expect_encodings: {y: none}
expect_diagnostics: [missing-encoding y]
