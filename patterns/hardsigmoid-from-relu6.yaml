version: 1
rule: hardsigmoid-from-relu6
why: the target runs HardSigmoid as one op
match: |
  y = Div(relu6, six)
  y = Mul(relu6, sixth)
  relu6 = Clip(shifted, zero, top)
  relu6 = Min(positive, top)
  positive = Relu(shifted)
  positive = Max(shifted, zero)
  shifted = Add(x, three)
where:
  - is_scalar(three, 3)
  - is_scalar(zero, 0)
  - is_scalar(top, 6)
  - is_scalar(six, 6)
  - is_scalar(sixth, 0.16666667)
replace: |
  y = HardSigmoid<alpha = 0.16666667, beta = 0.5>(x)
class: unround
inner_encodings: drop
