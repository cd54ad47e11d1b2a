version: 1
rule: selu
why: the target has no Selu
match: |
  y = Selu<alpha: float = @alpha, gamma: float = @gamma>(x)
let:
  gain: scalar(gamma)
replace: |
  elu = Elu<alpha: float = @alpha>(x)
  y = Mul(elu, gain)
class: unround
inner_encodings: drop
