version: 1
rule: group-norm-from-moments
why: the target runs a norm as one op, and its gains, which cross the groups, after it
match: |
  y = Add(uncentred, shift)
  uncentred = Mul(x, factor)
  shift = Sub(offset, scaled_mean)
  shift = Add(negated_scaled_mean, offset)
  scaled_mean = Mul(mean, factor)
  negated_scaled_mean = Mul(negated_mean, factor)
  negated_mean = Neg(mean)
  factor = Mul(inverse, gain)
  inverse = Reciprocal(deviation)
  inverse = Div(one, deviation)
  deviation = Sqrt(padded)
  deviation = Sqrt(variance)
  padded = Add(variance, small)
  variance = ReduceMean<noop_with_empty_axes: int = @any>(squared, variance_axes)
  variance = GlobalAveragePool(squared)
  variance = Div(sum_of_squares, count)
  sum_of_squares = ReduceSum<noop_with_empty_axes: int = @any>(squared, variance_axes)
  squared = Pow(centred, two)
  squared = Mul(centred, centred)
  centred = Sub(x, mean)
  mean = ReduceMean<noop_with_empty_axes: int = @any_mean>(x, mean_axes)
  mean = GlobalAveragePool(x)
  mean = Div(sum, terms)
  sum = ReduceSum<noop_with_empty_axes: int = @any_mean>(x, mean_axes)
where:
  - same_shape(mean, variance)
  - reduces_count(x, mean, count)
  - reduces_count(x, mean, terms)
  - is_constant(gain)
  - is_constant(offset)
  - is_scalar(small)
  - is_scalar(one, 1)
  - is_scalar(two, 2)
let:
  epsilon: scalar_or(small, 1e-12)
  ones: fill_reduced(x, mean, 1)
  zeros: fill_reduced(x, mean, 0)
  forth: reduced_last(x, mean)
  back: reduced_back(x, mean)
  axis: first_of_reduced_last(x, mean)
replace: |
  rows = Transpose<perm: ints = @forth>(x)
  norm = LayerNormalization<axis: int = @axis, epsilon: float = @epsilon>(rows, ones, zeros)
  normal = Transpose<perm: ints = @back>(norm)
  scaled = Mul(normal, gain)
  y = Add(scaled, offset)
wide: [norm]
class: unround
inner_encodings: drop
