version: 1
rule: group-norm
why: the target has no GroupNorm, and runs an instance norm over the groups as one op
match: |
  y = GroupNormalization<epsilon: float = @epsilon, num_groups: int = @groups>(x, gain, offset)
let:
  grouped_shape: grouped_shape(groups)
  shape: shape_of(x)
  channel_shape: channel_shape(x)
  ones: fill(groups, 1)
  zeros: fill(groups, 0)
replace: |
  grouped = Reshape(x, grouped_shape)
  norm = InstanceNormalization<epsilon: float = @epsilon>(grouped, ones, zeros)
  normal = Reshape(norm, shape)
  gains = Reshape(gain, channel_shape)
  offsets = Reshape(offset, channel_shape)
  scaled = Mul(normal, gains)
  y = Add(scaled, offsets)
wide: [norm]
class: unround
inner_encodings: drop
