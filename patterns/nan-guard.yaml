version: 1
rule: nan-guard
why: a quantized tensor holds no NaN, and the target tests for one only in float
match: |
  y = Where(broken, substitute, x)
  broken = IsNaN(x)
where:
  - has_grid(x)
  - same_shape(x, y)
replace: |
  y = Identity(x)
class: exact
inner_encodings: drop
