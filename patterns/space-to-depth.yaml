version: 1
rule: space-to-depth
why: the target runs SpaceToDepth as one op, and has no tensors of six axes
match: |
  y = Reshape<allowzero: int = @any_after>(moved, shape_after)
  moved = Transpose<perm = [0, 3, 5, 1, 2, 4]>(blocks)
  blocks = Reshape<allowzero: int = @any_before>(x, shape_before)
where:
  - cuts_space(x, y, blocks)
  - adds_no_grid(blocks, x)
  - adds_no_grid(moved, x)
let:
  side: size_at(blocks, -1)
replace: |
  y = SpaceToDepth<blocksize: int = @side>(x)
class: exact
inner_encodings: drop
