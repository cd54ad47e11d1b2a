version: 1
run: [legalise-weights]
graph: |
  g (float[1,2] x) => (float[1,2] y) <float[2,2] w = {1.27, 0.123, 0.456, -2.54}> { y = Gemm<transB = 1>(x, w) }
encodings: {x: {type: uint8, scale: 0.01}, y: {type: uint8, scale: 0.05, zero_point: 128}}
expect: unchanged
expect_encodings: {w: {type: int8, scale: [0.01, 0.02], axis: 0}}
expect_diagnostics: [weight-without-entry w]
