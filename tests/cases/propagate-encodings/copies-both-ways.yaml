version: 1
run: [propagate-encodings]
graph: |
  g (float[2,2] x, float[2,2] other) => (float[4,2] y) {
    a = Transpose(x)
    b = Relu(a)
    c = Transpose(other)
    y = Concat<axis = 0>(b, c)
  }
encodings: {x: {type: uint8, scale: 0.5, zero_point: 9}, y: {type: uint8, scale: 0.25, zero_point: 3}}
expect: unchanged
expect_encodings: {a: {same_as: x}, b: {same_as: x}, c: {same_as: y}, other: {same_as: y}}
