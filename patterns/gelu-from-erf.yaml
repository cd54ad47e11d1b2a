version: 1
rule: gelu-from-erf
why: the target runs GELU as one op, and has no Erf
match: |
  y = Mul(doubled, half)
  y = Mul(halved, gate)
  y = Mul(x, half_gate)
  doubled = Mul(x, gate)
  halved = Mul(x, half)
  half_gate = Mul(gate, half)
  gate = Add(erf, one)
  erf = Erf(scaled)
  scaled = Div(x, root2)
  scaled = Mul(x, half_root2)
where:
  - is_scalar(root2, 1.41421356)
  - is_scalar(half_root2, 0.70710678)
  - is_scalar(one, 1)
  - is_scalar(half, 0.5)
replace: |
  y = Gelu(x)
class: unround
inner_encodings: drop
