version: 1
rule: less-or-equal
why: the target has no 8-bit LessOrEqual, and a quantized tensor holds no NaN
mends: narrow-comparisons
match: |
  y = LessOrEqual(a, b)
replace: |
  opposite = Greater(a, b)
  y = Not(opposite)
class: exact
inner_encodings: refuse
