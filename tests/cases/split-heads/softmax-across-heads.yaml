version: 1
run: [split-heads]
graph: |
  g (float[1,2,3,3] q) => (float[1,2,3,3] y) {
    a = MatMul(q, q)
    p = Softmax<axis = 1>(a)
    y = MatMul(p, q)
  }
encodings:
  q: {type: uint8, scale: 0.05, zero_point: 128}
  a: {type: uint8, scale: 0.1, zero_point: 100}
  p: {type: uint8, scale: 0.00390625}
  y: {type: uint8, scale: 0.05, zero_point: 128}
expect: unchanged
