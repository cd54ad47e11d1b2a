version: 1
run: []
graph: |
  g (float[1,2] x) => (float[1,1] y) <int8[1,2] stored = {4, -2}, float two = {2}, int64 wide = {128}> {
    half = Reciprocal(two)
    middle = Cast<to = 2>(wide)
    codes = Transpose(stored)
    w = DequantizeLinear(codes, half)
    x_codes = QuantizeLinear(x, half, middle)
    x_real = DequantizeLinear(x_codes, half, middle)
    product = MatMul(x_real, w)
    y_codes = QuantizeLinear(product, half, middle)
    y = DequantizeLinear(y_codes, half, middle)
  }
expect: |
  g (float[1,2] x) => (float[1,1] y) <float[2,1] w = {2, -1}> { y = MatMul(x, w) }
expect_encodings: {x: {type: uint8, scale: 0.5, zero_point: 128}, w: {type: int8, scale: 0.5}}
