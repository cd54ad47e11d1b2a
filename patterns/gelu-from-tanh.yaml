version: 1
rule: gelu-from-tanh
why: the target runs GELU as one op, and a cube needs more range than an encoding has
match: |
  y = Mul(doubled, half)
  y = Mul(halved, gate)
  y = Mul(x, half_gate)
  doubled = Mul(x, gate)
  halved = Mul(x, half)
  half_gate = Mul(gate, half)
  gate = Add(tanh, one)
  tanh = Tanh(inner)
  inner = Mul(sum, root)
  inner = Mul(scaled, factor)
  sum = Add(x, cubic)
  scaled = Mul(x, root)
  factor = Add(quadratic, unit)
  cubic = Mul(cube, small)
  cubic = Mul(quadratic, x)
  cube = Pow(x, three)
  cube = Mul(square, x)
  quadratic = Mul(linear, x)
  quadratic = Mul(square, small)
  linear = Mul(x, small)
  square = Mul(x, x)
  square = Pow(x, two)
where:
  - is_scalar(root, 0.79788456)
  - is_scalar(small, 0.044715)
  - is_scalar(half, 0.5)
  - is_scalar(one, 1)
  - is_scalar(unit, 1)
  - is_scalar(two, 2)
  - is_scalar(three, 3)
replace: |
  y = Gelu<approximate = "tanh">(x)
class: unround
inner_encodings: drop
