version: 1
rule: prelu
why: the target runs PRelu as one op
match: |
  y = Add(positive, leak)
  y = Sub(positive, mirrored_leak)
  positive = Relu(x)
  positive = Max(x, zero)
  leak = Mul(negative, slope)
  leak = Mul(doubled_leak, half)
  negative = Min(x, floor)
  negative = Neg(mirrored)
  negative = Mul(doubled, half)
  doubled_leak = Mul(doubled, slope)
  doubled = Sub(x, size)
  size = Abs(x)
  mirrored_leak = Mul(mirrored, slope)
  mirrored = Relu(negated)
  negated = Neg(x)
where:
  - is_constant(slope)
  - is_scalar(zero, 0)
  - is_scalar(floor, 0)
  - is_scalar(half, 0.5)
  - same_shape(x, y)
replace: |
  y = PRelu(x, slope)
class: unround
inner_encodings: drop
