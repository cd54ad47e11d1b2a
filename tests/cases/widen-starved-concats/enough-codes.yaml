# The scores keep 32 codes.
version: 1
run: [widen-starved-concats]
graph: |
  g (float[2] boxes, float[2] scores) => (float[4] y) { y = Concat<axis = 0>(boxes, scores) }
encodings:
  boxes: {type: uint8, scale: 0.03125}
  scores: {type: uint8, scale: 0.00390625}
  y: {type: uint8, scale: 0.03125}
expect: unchanged
