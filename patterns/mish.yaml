version: 1
rule: mish
why: the target runs Mish only in float
match: |
  y = Mish(x)
replace: |
  soft = Softplus(x)
  gate = Tanh(soft)
  y = Mul(x, gate)
wide: [soft, gate]
class: unround
inner_encodings: drop
