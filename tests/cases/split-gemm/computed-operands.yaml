version: 1
run: [split-gemm]
graph: |
  g (float[2,2] a, float[2,2] b, float[2,2] c) => (float[2,2] y) {
    y = Gemm<alpha = 2.0, beta = 3.0>(a, b, c)
  }
encodings:
  y: {type: uint8, scale: 0.05, zero_point: 128}
expect: |
  g (float[2,2] a, float[2,2] b, float[2,2] c) => (float[2,2] y)
  <float two = {2}, float three = {3}> {
    p = Gemm(a, b)
    s = Mul(p, two)
    t = Mul(c, three)
    y = Add(s, t)
  }
