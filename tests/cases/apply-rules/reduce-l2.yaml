version: 1
run: [apply-rules]
graph: |
  g (float[2,3] x) => (float[2,1] y)
  <int64[1] axes = {1}> {
    y = ReduceL2(x, axes)
  }
encodings:
  x: {type: uint8, scale: 0.05, zero_point: 128}
  y: {type: uint8, scale: 0.05, zero_point: 128}
expect: |
  g (float[2,3] x) => (float[2,1] y)
  <int64[1] axes = {1}> {
    s = Mul(x, x)
    sum = ReduceSum(s, axes)
    y = Sqrt(sum)
  }
