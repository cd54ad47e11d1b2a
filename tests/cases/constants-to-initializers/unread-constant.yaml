version: 1
run: [constants-to-initializers]
graph: |
  g (float[2] x) => (float[2] y) { k = Constant<value_float = 1.0>()  y = Neg(x) }
encodings: {k: {type: int8, scale: 0.5}}
expect: |
  g (float[2] x) => (float[2] y) { y = Neg(x) }
expect_ledger: {k: dropped}
