version: 1
run: [apply-rules, remove-no-ops]
opset: 13
graph: |
  g (float[8,3] x) => (float[8,3] y)
  <float two = {2}, float small = {0.001}, float[3] gain = {1, 2, 3}, float[3] offset = {4, 5, 6}> {
    mean = ReduceMean<axes = [-1]>(x)
    centred = Sub(x, mean)
    squared = Pow(centred, two)
    variance = ReduceMean<axes = [1]>(squared)
    padded = Add(variance, small)
    deviation = Sqrt(padded)
    normal = Div(centred, deviation)
    scaled = Mul(gain, normal)
    y = Add(scaled, offset)
  }
encodings: {x: {type: uint16, scale: 0.0001, zero_point: 30000}, y: {type: uint16, scale: 0.0002}}
expect: |
  g (float[8,3] x) => (float[8,3] y) <float[3] gain = {1, 2, 3}, float[3] offset = {4, 5, 6}> {
    y = LayerNormalization<epsilon = 0.001>(x, gain, offset)
  }
