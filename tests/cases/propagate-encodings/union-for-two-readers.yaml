# 0..25.5 and -25.5..0 need -25.5..25.5, with zero on a code.
version: 1
run: [propagate-encodings]
graph: |
  g (float[4] x) => (float[2] a, float[2] b) { a, b = Split<num_outputs = 2>(x) }
encodings: {a: {type: uint8, scale: 0.1}, b: {type: uint8, scale: 0.1, zero_point: 255}}
expect: unchanged
expect_encodings: {x: {type: uint8, scale: 0.2007874, zero_point: 127}}
