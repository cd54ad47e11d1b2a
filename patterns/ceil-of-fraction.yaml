version: 1
rule: ceil-of-fraction
why: the target's Ceil needs a wider encoding, on which the smallest positive numbers would round to 0
mends: unit-range
match: |
  y = Ceil(x)
let:
  zero: zero_like(x)
replace: |
  is_positive = Greater(x, zero)
  y = Cast<to = 1>(is_positive)
class: exact
inner_encodings: refuse
