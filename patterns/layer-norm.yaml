version: 1
rule: layer-norm
why: the target runs LayerNorm as one op
match: |
  y = Add(scaled, offset)
  y = Mul(normal, gain)
  y = Div(centred, deviation)
  scaled = Mul(normal, gain)
  normal = Div(centred, deviation)
  deviation = Sqrt(padded)
  padded = Add(variance, small)
  variance = ReduceMean(squared, variance_axes)
  squared = Pow(centred_again, two)
  squared = Mul(centred_again, centred_again)
  centred = Sub(x, mean)
  centred_again = Sub(x, mean)
  mean = ReduceMean(x, mean_axes)
where:
  - is_last_axis(mean_axes, x)
  - is_last_axis(variance_axes, x)
  - is_scalar(two, 2)
  - is_scalar(small)
  - spans_last_axis(gain, x)
  - spans_last_axis(offset, x)
let:
  epsilon: scalar_to_attribute(small)
  gain: fill_last_axis(x, 1)
  offset: fill_last_axis(x, 0)
replace: |
  y = LayerNormalization<axis = -1, epsilon: float = @epsilon>(x, gain, offset)
class: unround
inner_encodings: drop
