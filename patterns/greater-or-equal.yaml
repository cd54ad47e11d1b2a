version: 1
rule: greater-or-equal
why: the target has no 8-bit GreaterOrEqual, and a quantized tensor holds no NaN
mends: narrow-comparisons
match: |
  y = GreaterOrEqual(a, b)
replace: |
  opposite = Less(a, b)
  y = Not(opposite)
class: exact
inner_encodings: refuse
