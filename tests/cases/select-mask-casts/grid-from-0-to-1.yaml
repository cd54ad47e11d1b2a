version: 1
run: [select-mask-casts]
graph: |
  g (int64[4] mask) => (float[4] y)
  <float one = {1}> {
    f = Cast<to = 1>(mask)
    y = Sub(one, f)
  }
encodings:
  y: {type: uint8, scale: 0.003921569}
expect: |
  g (int64[4] mask) => (float[4] y)
  <int64 none = {0}, float yes = {1}, float no = {0}, float one = {1}> {
    on = Greater(mask, none)
    f = Where(on, yes, no)
    y = Sub(one, f)
  }
expect_diagnostics: [assumption mask]
