version: 1
run: [apply-rules]
graph: |
  g (int64[4] x) => (bool[4] y) { y = Cast<to = 9>(x) }
expect: |
  g (int64[4] x) => (bool[4] y) <int64 zero = {0}> { is_zero = Equal(x, zero)  y = Not(is_zero) }
