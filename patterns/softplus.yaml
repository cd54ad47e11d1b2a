version: 1
rule: softplus
why: the target's 16-bit Softplus is far less exact than its Sigmoid and its Log
mends: wide-softplus
match: |
  y = Softplus(x)
replace: |
  size = Abs(x)
  gate = Sigmoid(size)
  shortfall = Log(gate)
  positive = Relu(x)
  y = Sub(positive, shortfall)
class: unround
inner_encodings: drop
