version: 1
run: [propagate-encodings]
graph: |
  g (float[8] x, float[8] z) => (float[8] y) { s = Add(x, z)  y = Sin(s) }
encodings: {x: {type: uint16, scale: 0.001}, z: {type: uint16, scale: 0.002}, y: {type: uint16, scale: 0.0001, zero_point: 30000}}
expect: unchanged
expect_encodings: {s: {type: uint16, scale: 0.003}}
