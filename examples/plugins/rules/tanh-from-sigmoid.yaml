version: 1
rule: tanh-from-sigmoid
why: one Tanh rounds once, where 2 * sigmoid(2x) - 1 rounds four times
match: |
  y = Sub(doubled, one)
  doubled = Mul(gate, two)
  gate = Sigmoid(stretched)
  stretched = Mul(x, two_again)
where:
  - is_scalar(one, 1)
  - is_scalar(two, 2)
  - is_scalar(two_again, 2)
replace: |
  y = Tanh(x)
class: unround
inner_encodings: drop
