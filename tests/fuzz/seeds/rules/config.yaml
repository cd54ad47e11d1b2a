version: 1
rename:
  stale_name: mixed
tensors:
  - {op: Sigmoid, bits: 8}
  - {match: "gate.*", op: Mul, range: [0, 6]}
  - {op: Conv, weight_bits: 4}
  - {name: scores, type: float16}
