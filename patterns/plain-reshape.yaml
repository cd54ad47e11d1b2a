version: 1
rule: plain-reshape
why: the vendor documents Reshape only without allowzero, which means nothing where no size is 0
mends: plain-reshape
match: |
  y = Reshape<allowzero = 1>(x, shape)
where:
  - has_elements(y)
replace: |
  y = Reshape(x, shape)
class: exact
inner_encodings: refuse
