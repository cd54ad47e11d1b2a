version: 1
rule: hardswish
why: the target runs HardSwish as one op
match: |
  y = Mul(x, gate)
  y = Div(product, six)
  y = Mul(product, sixth)
  y = Mul(part, relu6)
  product = Mul(x, relu6)
  part = Div(x, six)
  part = Mul(x, sixth)
  gate = HardSigmoid<alpha = 0.16666667, beta = 0.5>(x)
  gate = Div(relu6, six)
  gate = Mul(relu6, sixth)
  relu6 = Clip(shifted, zero, top)
  shifted = Add(x, three)
where:
  - is_scalar(three, 3)
  - is_scalar(zero, 0)
  - is_scalar(top, 6)
  - is_scalar(six, 6)
  - is_scalar(sixth, 0.16666667)
replace: |
  y = HardSwish(x)
class: unround
inner_encodings: drop
