version: 1
run: [select-mask-casts]
graph: |
  g (int64[4] mask) => (float[4] y) {
    y = Cast<to = 1>(mask)
  }
encodings:
  y: {type: uint8, scale: 0.05, zero_point: 128}
expect: unchanged
expect_declines: [not-a-mask]
