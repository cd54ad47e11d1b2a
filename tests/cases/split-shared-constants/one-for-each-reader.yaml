# The name that the copy would like is taken.
version: 1
run: [split-shared-constants]
graph: |
  g (float[2] x) => (float[2] y) <float k = {2}> { k_1 = Pow(x, k)  y = Mul(k_1, k) }
encodings: {k: {type: uint8, scale: 0.125}}
expect: |
  g (float[2] x) => (float[2] y) <float k = {2}, float copy = {2}> { a = Pow(x, k)  y = Mul(a, copy) }
expect_encodings: {copy: {same_as: k}}
expect_ledger: {k: split}
