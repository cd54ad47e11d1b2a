# The second pair clips 100 * 0.5 to 127 * 0.25.
version: 1
run: []
graph: |
  g (float[1,2] x) => (float[1,1] y)
  <int8[2,1] codes = {100, -3}, float half = {0.5}, float quarter = {0.25}, int8 zero = {0}, uint8 middle = {128}> {
    first = DequantizeLinear(codes, half, zero)
    recoded = QuantizeLinear(first, quarter, zero)
    w = DequantizeLinear(recoded, quarter, zero)
    x_codes = QuantizeLinear(x, half, middle)
    x_real = DequantizeLinear(x_codes, half, middle)
    product = MatMul(x_real, w)
    y_codes = QuantizeLinear(product, half, middle)
    y = DequantizeLinear(y_codes, half, middle)
  }
expect: |
  g (float[1,2] x) => (float[1,1] y) <float[2,1] w = {31.75, -1.5}> { y = MatMul(x, w) }
expect_encodings: {w: {type: int8, scale: 0.25}, y: {same_as: x}}
expect_ledger: {first: dropped}
