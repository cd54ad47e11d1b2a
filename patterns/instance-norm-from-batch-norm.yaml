version: 1
rule: instance-norm-from-batch-norm
why: Keras writes LayerNorm as a BatchNorm on its input's own moments, which the target cannot run
match: |
  y = BatchNormalization<epsilon: float = @epsilon, momentum: float = @any>(x, gain, offset, means, variances)
  means = Squeeze(mean, squeezed_axes)
  means = Reshape<allowzero: int = @any_zero>(mean, means_shape)
  variances = Div(sum_of_squares, count)
  sum_of_squares = ReduceSumSquare<keepdims = 0>(centred, variance_axes)
  centred = Sub(x, mean)
  mean = ReduceMean(x, mean_axes)
where:
  - keeps_only_channels(x, mean)
  - reduces_axes(x, mean, variance_axes)
  - reduces_count(x, mean, count)
replace: |
  y = InstanceNormalization<epsilon: float = @epsilon>(x, gain, offset)
class: unround
inner_encodings: drop
