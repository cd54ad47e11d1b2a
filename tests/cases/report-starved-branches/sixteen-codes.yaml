version: 1
run: [report-starved-branches]
graph: |
  g (float[2] boxes, float[2] scores) => (float[4] y) { y = Concat<axis = 0>(boxes, scores) }
encodings:
  boxes: {type: uint8, scale: 0.0625}
  scores: {type: uint8, scale: 0.00390625}
  y: {type: uint8, scale: 0.0625}
expect: unchanged
expect_diagnostics: [starved-branch y]
