version: 1
rule: reduce-l2
why: the target runs ReduceL2 only in float
match: |
  y = ReduceL2<keepdims: int = @keep, noop_with_empty_axes: int = @noop>(x, axes)
where:
  - has_grid(y)
replace: |
  squared = Mul(x, x)
  sum = ReduceSum<keepdims: int = @keep, noop_with_empty_axes: int = @noop>(squared, axes)
  y = Sqrt(sum)
wide: [squared, sum]
class: unround
inner_encodings: drop
