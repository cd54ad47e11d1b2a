version: 1
rule: prelu-with-negated-slope
why: the target runs PRelu as one op
match: |
  y = Add(positive, leak)
  positive = Relu(x)
  leak = Mul(mirrored, negated_slope)
  mirrored = Relu(negated)
  negated = Neg(x)
where:
  - is_constant(negated_slope)
  - same_shape(x, y)
replace: |
  slope = Neg(negated_slope)
  y = PRelu(x, slope)
class: unround
inner_encodings: drop
