version: 1
run: [split-heads]
graph: |
  g (float[1,2,3,3] q, float[1,2,3,3] k, float[1,1,3,3] v) => (float[1,2,3,3] y)
  <float[2,1,1] bias = {0.5, -1}> {
    a = MatMul(q, k)
    b = Add(a, bias)
    p = Softmax(b)
    y = MatMul(p, v)
  }
encodings:
  q: {type: uint8, scale: 0.05, zero_point: 128}
  k: {type: uint8, scale: 0.05, zero_point: 128}
  v: {type: uint8, scale: 0.05, zero_point: 128}
  a: {type: uint8, scale: 0.1, zero_point: 100}
  bias: {type: uint8, scale: 0.05, zero_point: 128}
  b: {type: uint8, scale: 0.1, zero_point: 100}
  p: {type: uint8, scale: 0.00390625}
  y: {type: uint8, scale: 0.05, zero_point: 128}
expect: |
  g (float[1,2,3,3] q, float[1,2,3,3] k, float[1,1,3,3] v) => (float[1,2,3,3] y)
  <float[1,1,1] bias0 = {0.5}, float[1,1,1] bias1 = {-1}, int64[2] ones = {1, 1}, int64[2] ones2 = {1, 1}> {
    q0, q1 = Split<axis = 1>(q, ones)
    k0, k1 = Split<axis = 1>(k, ones2)
    a0 = MatMul(q0, k0)
    a1 = MatMul(q1, k1)
    b0 = Add(a0, bias0)
    b1 = Add(a1, bias1)
    p0 = Softmax(b0)
    p1 = Softmax(b1)
    y0 = MatMul(p0, v)
    y1 = MatMul(p1, v)
    y = Concat<axis = 1>(y0, y1)
  }
expect_ledger: {a: split, b: split, p: split, bias: split}
