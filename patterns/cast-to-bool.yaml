version: 1
rule: cast-to-bool
why: the target's Cast keeps an integer's low byte, and does not make it 0 or 1
mends: bool-casts
match: |
  y = Cast<to = 9>(x)
let:
  zero: zero_like(x)
replace: |
  is_zero = Equal(x, zero)
  y = Not(is_zero)
class: exact
inner_encodings: refuse
