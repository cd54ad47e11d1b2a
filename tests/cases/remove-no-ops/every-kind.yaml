version: 1
run: [remove-no-ops]
graph: |
  g (float[2,2] x) => (float[2,2] y) <int64[2] shape = {2, -1}, int64[4] none = {0, 0, 0, 0}, float one = {1}> {
    a = Identity(x)
    b = Dropout(a)
    c = Cast<to = 1>(b)
    d = Reshape(c, shape)
    e = Transpose<perm = [0, 1]>(d)
    f = Pad(e, none)
    h = Mul(one, f)
    i = Transpose(h)
    y = Identity(i)
  }
encodings: {e: {type: uint8, scale: 0.5}, i: {type: uint8, scale: 0.25}}
expect: |
  g (float[2,2] x) => (float[2,2] y) { y = Transpose(x) }
expect_encodings: {x: {type: uint8, scale: 0.5}, y: {type: uint8, scale: 0.25}}
expect_ledger: {e: moved, i: moved}
