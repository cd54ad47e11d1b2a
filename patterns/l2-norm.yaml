version: 1
rule: l2-norm
why: the target runs LpNormalization as one op, and ReduceL2 only in float
match: |
  y = Div(x, spread)
  y = Div(x, length)
  y = Mul(x, inverse)
  spread = Expand(length, shape)
  inverse = Reciprocal(length)
  inverse = Div(one, length)
  length = ReduceL2<noop_with_empty_axes: int = @any>(x, axes)
  length = Sqrt(sum)
  length = Sqrt(guarded_sum)
  length = Clip(bare_length, tiny)
  length = Max(bare_length, tiny)
  length = Add(bare_length, tiny)
  bare_length = ReduceL2<noop_with_empty_axes: int = @any>(x, axes)
  bare_length = Sqrt(sum)
  guarded_sum = Max(sum, tiny_square)
  guarded_sum = Clip(sum, tiny_square)
  guarded_sum = Add(sum, tiny_square)
  sum = ReduceSum<noop_with_empty_axes: int = @any>(squared, axes)
  sum = ReduceSumSquare<noop_with_empty_axes: int = @any>(x, axes)
  squared = Mul(x, x)
  squared = Pow(x, two)
# LpNormalization has no epsilon, so only one that does nothing but guard a zero vector may go.
where:
  - is_at_most(tiny, 1e-6)
  - is_at_most(tiny_square, 1e-10)
  - is_scalar(one, 1)
  - is_scalar(two, 2)
  - same_shape(x, y)
let:
  axis: only_reduced_axis(x, length)
replace: |
  y = LpNormalization<axis: int = @axis, p = 2>(x)
class: unround
inner_encodings: drop
