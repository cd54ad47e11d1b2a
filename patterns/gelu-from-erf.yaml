version: 1
rule: gelu-from-erf
why: the target runs GELU as one op, and has no Erf
match: |
  y = Mul(doubled, half)
  y = Mul(halved, gate)
  y = Mul(x, half_gate)
  y = Div(doubled, two)
  doubled = Mul(x, gate)
  halved = Mul(x, half)
  halved = Div(x, two)
  half_gate = Mul(gate, half)
  half_gate = Div(gate, two)
  gate = Add(erf, one)
  erf = Erf(scaled)
  scaled = Div(x, root2)
  scaled = Mul(x, half_root2)
where:
  - is_scalar(root2, 1.41421356)
  - is_scalar(half_root2, 0.70710678)
  - is_scalar(one, 1)
  - is_scalar(half, 0.5)
  - is_scalar(two, 2)
replace: |
  y = Gelu(x)
class: unround
inner_encodings: drop
