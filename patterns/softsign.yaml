version: 1
rule: softsign
why: the target has no Softsign
match: |
  y = Softsign(x)
let:
  one: scalar(1)
replace: |
  size = Abs(x)
  divisor = Add(size, one)
  y = Div(x, divisor)
wide: [divisor]
class: unround
inner_encodings: drop
