version: 1
rule: rms-norm
why: the target runs RMSNorm as one op
match: |
  y = Mul(normal, gain)
  y = Div(gained, root)
  y = Mul(x, factor)
  y = Div(x, root)
  y = Mul(x, inverse)
  normal = Div(x, root)
  normal = Mul(x, inverse)
  gained = Mul(x, gain)
  factor = Mul(inverse, gain)
  inverse = Reciprocal(root)
  inverse = Div(one, root)
  inverse = Pow(padded, minus_half)
  root = Sqrt(padded)
  root = Pow(padded, half)
  root = Sqrt(mean)
  padded = Add(mean, small)
  mean = ReduceMean<noop_with_empty_axes: int = @any>(squared, axes)
  mean = GlobalAveragePool(squared)
  squared = Pow(x, two)
  squared = Mul(x, x)
where:
  - spans_reduced_axes(x, mean, gain)
  - is_scalar(small)
  - is_scalar(one, 1)
  - is_scalar(two, 2)
  - is_scalar(half, 0.5)
  - is_scalar(minus_half, -0.5)
let:
  epsilon: scalar_or(small, 1e-12)
  gain: fill_reduced(x, mean, 1)
  sizes: reduced_sizes(x, mean)
  forth: reduced_last(x, mean)
  back: reduced_back(x, mean)
  axis: first_of_reduced_last(x, mean)
replace: |
  rows = Transpose<perm: ints = @forth>(x)
  gains = Reshape(gain, sizes)
  norm = RMSNormalization<axis: int = @axis, epsilon: float = @epsilon>(rows, gains)
  y = Transpose<perm: ints = @back>(norm)
class: unround
inner_encodings: drop
