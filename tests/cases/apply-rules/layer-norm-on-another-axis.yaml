run: [apply-rules]
opset: 13
graph: |
  g (float[3,3] x) => (float[3,3] y) <float two = {2}, float small = {0.001}> {
    mean = ReduceMean<axes = [0]>(x)
    centred = Sub(x, mean)
    squared = Pow(centred, two)
    variance = ReduceMean<axes = [0]>(squared)
    padded = Add(variance, small)
    deviation = Sqrt(padded)
    y = Div(centred, deviation)
  }
expect: unchanged
expect_declines: [constraint-fails]
