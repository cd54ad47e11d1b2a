# It has no gain, squares by Mul and subtracts twice. The last Add is not its offset.
version: 1
run: [apply-rules, remove-no-ops]
opset: 13
graph: |
  g (float[8,2] x) => (float[8,2] y) <float small = {0.001}> {
    mean = ReduceMean<axes = [-1]>(x)
    centred = Sub(x, mean)
    again = Sub(x, mean)
    squared = Mul(again, again)
    variance = ReduceMean<axes = [-1]>(squared)
    padded = Add(small, variance)
    deviation = Sqrt(padded)
    normal = Div(centred, deviation)
    y = Add(normal, x)
  }
expect: |
  g (float[8,2] x) => (float[8,2] y) <float[2] ones = {1, 1}, float[2] zeros = {0, 0}> {
    normal = LayerNormalization<epsilon = 0.001>(x, ones, zeros)
    y = Add(normal, x)
  }
