version: 1
rule: mish
why: the target runs Mish only in float, and its Softplus is 30 times less exact than its Sigmoid
match: |
  y = Mish(x)
  y = Mul(x, tanh)
  tanh = Tanh(soft)
  soft = Softplus(x)
let:
  one: scalar(1)
# tanh(softplus(x)) is (1 - s^2) / (1 + s^2), where s is sigmoid(-x).
replace: |
  negated = Neg(x)
  sigmoid = Sigmoid(negated)
  squared = Mul(sigmoid, sigmoid)
  above = Sub(one, squared)
  below = Add(squared, one)
  gate = Div(above, below)
  y = Mul(x, gate)
wide: [sigmoid]
class: unround
inner_encodings: drop
