version: 1
# The sum's encoding ends at 1.27. Only the Relu whose own encoding reaches further needs that clamp.
run: [insert-barriers]
graph: |
  g (float[4] a, float[4] b) => (float[2] wide, float[2] narrow) <int64[1] from = {1}, int64[1] to = {3}> {
    sum = Add(a, b)
    part = Slice(sum, from, to)
    wide = Relu(part)
    narrow = Relu(part)
  }
encodings:
  a: &input {type: uint8, scale: 0.05, zero_point: 128}
  b: *input
  sum: &sum {type: uint8, scale: 0.01, zero_point: 128}
  part: *sum
  wide: {type: uint8, scale: 0.02}
  narrow: {type: uint8, scale: 0.004}
expect: |
  g (float[4] a, float[4] b) => (float[2] wide, float[2] narrow) <int64[1] from = {1}, int64[1] to = {3}> {
    sum = Add(a, b)
    part = Slice(sum, from, to)
    kept = Max(part, part)
    wide = Relu(kept)
    narrow = Relu(part)
  }
