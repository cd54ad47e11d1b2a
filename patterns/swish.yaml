version: 1
rule: swish
why: the target has no Swish
match: |
  y = Swish<alpha: float = @alpha>(x)
let:
  slope: scalar(alpha)
replace: |
  scaled = Mul(x, slope)
  gate = Sigmoid(scaled)
  y = Mul(x, gate)
class: unround
inner_encodings: drop
