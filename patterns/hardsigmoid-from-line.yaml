version: 1
rule: hardsigmoid-from-line
why: the target runs HardSigmoid as one op
match: |
  y = Clip(line, zero, one)
  y = Max(capped, zero)
  y = Min(positive, one)
  capped = Min(line, one)
  positive = Max(line, zero)
  positive = Relu(line)
  line = Add(scaled, half)
  scaled = Mul(x, slope)
where:
  - is_at_most(slope, 1)
  - is_scalar(half, 0.5)
  - is_scalar(zero, 0)
  - is_scalar(one, 1)
let:
  alpha: scalar_to_attribute(slope)
replace: |
  y = HardSigmoid<alpha: float = @alpha, beta = 0.5>(x)
class: unround
inner_encodings: drop
