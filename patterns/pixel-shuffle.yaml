version: 1
rule: pixel-shuffle
why: the target runs DepthToSpace as one op, and has no tensors of six axes
match: |
  y = Reshape<allowzero: int = @any_after>(blocks, shape_after)
  blocks = Transpose<perm = [0, 1, 4, 2, 5, 3]>(apart)
  apart = Reshape<allowzero: int = @any_before>(x, shape_before)
where:
  - cuts_space(y, x, blocks)
  - adds_no_grid(apart, x)
  - adds_no_grid(blocks, x)
let:
  side: size_at(blocks, -1)
replace: |
  y = DepthToSpace<blocksize: int = @side, mode = "CRD">(x)
class: exact
inner_encodings: drop
