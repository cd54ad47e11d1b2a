# The other generations extend this one.
# "Observed" means on the x86 simulator of QAIRT 2.51, through onnxruntime-qnn 2.7.0; not on a device.
version: 1
target: htp-v73
about: Qualcomm's Hexagon Tensor Processor, generation v73
socs: [SM8550, SA8255, QCS9100]
frontends: [snpe, qairt, ort-qnn]
rules: [gelu-from-erf, gelu-from-tanh, hardswish, hardsigmoid-from-relu6, hardsigmoid-from-line,
        prelu, prelu-with-negated-slope, layer-norm, group-norm-from-moments,
        instance-norm-from-batch-norm, rms-norm, l2-norm, space-to-depth, depth-to-space,
        pixel-shuffle, nan-guard, group-norm, reduce-l2, mish, selu, softsign, swish]

facts:
  - id: requantize-rounding
    says: A sum is rescaled and rounded once, ties to even.
    ties: even
    evidence: {level: assumed, source: "Qualcomm publishes no tie rule; this is ONNX's"}

  - id: activation-types
    says: Activations are unsigned, at 8 or 16 bits.
    activation_types: [uint8, uint16]
    evidence: {level: observed, source: "an int16 LeakyRelu is left to the CPU; as uint16 it is not"}

  - id: signed-activations
    says: These ops take signed activations too.
    ops: [Add, Concat, Conv, ConvTranspose, Elu, Flatten, Gather, Gelu, Gemm, MatMul, Max, MaxPool,
          Mul, Pad, ReduceMean, ReduceSum, Relu, Reshape, Sigmoid, Slice, Sub, Tanh, Transpose,
          Unsqueeze]
    activation_types: [uint8, uint16, int8, int16]
    evidence: {level: observed, source: "each alone, at both widths"}

  - id: int8-activations
    says: These ops take unsigned activations, or int8.
    ops: [Abs, AveragePool, Cos, Exp, GlobalAveragePool, HardSwish, Min, Resize, Sin]
    activation_types: [uint8, uint16, int8]
    evidence: {level: observed, source: "as int16, each is left to the CPU or does not finalize"}

  - id: softmax-activations
    says: A Softmax takes unsigned activations, or int16.
    ops: [Softmax]
    activation_types: [uint8, uint16, int16]
    evidence: {level: observed, source: "as int8 it runs, at -32 dB"}

  - id: highest-rank
    says: Tensors have at most five axes.
    max_rank: 5
    evidence: {level: observed, source: "a rank-6 Transpose is left to the CPU"}

  - id: integer-ops
    says: These ops run in integers when all their activations have one type.
    integer: true
    ops: [Abs, Add, And, ArgMax, ArgMin, Atan, AveragePool, Ceil, Clip, Concat, Conv, ConvTranspose,
          Cos, CumSum, DepthToSpace, Div, Elu, Equal, Exp, Expand, Flatten, Floor, Gather,
          GatherElements, Gelu, Gemm, GlobalAveragePool, GlobalMaxPool, Greater, GreaterOrEqual,
          GridSample, HardSigmoid, HardSwish, Identity, InstanceNormalization, LayerNormalization,
          LeakyRelu, Less, LessOrEqual, Log, LogSoftmax, LpNormalization, MatMul, Max, MaxPool, Min,
          Mul, Neg, Not, Or, PRelu, Pad, Pow, RMSNormalization, Reciprocal, ReduceMax, ReduceMean,
          ReduceMin, ReduceSum, Relu, Reshape, Resize, Round, Sigmoid, Sign, Sin, Slice, Softmax,
          Softplus, SpaceToDepth, Split, Sqrt, Squeeze, Sub, Tanh, Tile, Transpose, Unsqueeze,
          Where, Xor]
    evidence: {level: observed, source: "one graph for each op, at uint8 and at uint16"}

  - id: float-unit
    says: An op without grids runs in float16.
    float16_casts: true
    evidence: {level: observed, source: "DQ, Cast, Softmax, Cast, Q between two Convs stays in one partition"}

  - id: recurrent-ops
    says: LSTM and GRU run in float on a device with float16, and not at all without it.
    ops: [GRU, LSTM]
    not_integer: true
    evidence: {level: observed, source: "between Q/DQ they do not finalize; for an SM8550 they run in float"}

  - id: control-flow
    says: If, Loop and Scan run on the CPU, with their bodies.
    ops: [If, Loop, Scan]
    not_integer: true
    evidence: {level: documented, source: "the QNN provider's manual lists no Loop; an If is only in its newest releases"}

  - id: integer-casts
    says: A Cast to or from float runs in integers only if it reads bool or uint8.
    ops: [Cast]
    casts_from: [bool, uint8]
    evidence: {level: observed, source: "a Cast of an int32 or int64 mask is a float op, even with a Q after it"}

  - id: rank-four
    says: These ops take at most four axes.
    ops: [ArgMax, ArgMin, Elu, Gelu, HardSwish, InstanceNormalization, LayerNormalization,
          LogSoftmax, LpNormalization, RMSNormalization, Softplus, Sqrt, Tanh]
    max_rank: 4
    evidence: {level: observed, source: "one graph of five axes for each; for the instance and RMS norms, the QNN provider's source"}

  - id: dense-rank
    says: A MatMul by a vector, a constant matrix or a weight with several scales takes at most four axes.
    ops: [MatMul]
    max_dense_rank: 4
    evidence: {level: observed, source: "with five the first two are left to the CPU, and the last does not finalize"}

  - id: channel-weight-rank
    says: A MatMul on five axes does not compile if its weight has several scales.
    ops: [MatMul]
    hazard: channel-weight-on-five-axes
    fails_to_compile: true
    evidence: {level: observed, source: "[2,3,2,4,8] by a per-channel [2,1,2,8,6] does not finalize"}

  - id: norm-axis
    says: A layer or RMS norm works on the last axis alone.
    ops: [LayerNormalization, RMSNormalization]
    last_axis_only: true
    evidence: {level: observed, source: "a LayerNormalization over two axes is left to the CPU"}

  - id: euclidean-norm
    says: LpNormalization has p = 2.
    ops: [LpNormalization]
    forms: [{p: 2}]
    otherwise: refused
    evidence: {level: observed, source: "with p = 1 it is left to the CPU"}

  - id: two-operands
    says: Min and Max take two inputs.
    ops: [Max, Min]
    max_inputs: 2
    evidence: {level: observed, source: "a Max of three runs in float"}

  - id: flat-max-pool
    says: MaxPool has at most two spatial axes.
    ops: [MaxPool]
    max_rank: 4
    evidence: {level: observed, source: "a 3-D MaxPool is left to the CPU"}

  - id: same-grid
    says: These ops keep their input's grid.
    same_grid: true
    ops: [Expand, Flatten, Gather, GatherElements, MaxPool, Reshape, Resize, Squeeze, Tile,
          Transpose, Unsqueeze]
    evidence: {level: observed, source: "with another scale they run in float; Transpose ignores another zero point"}

  - id: clip-between-grids
    says: A change of grid within one type needs a Clip to ride on.
    clip_between_grids: true
    evidence: {level: observed, source: "two Q/DQ pairs of one type in a row are merged into one on a third grid"}

  - id: absorbed-clamp
    says: A clamp whose grid lies within its bounds becomes part of the op before it.
    ops: [Clip, Relu]
    absorbed_clamp: true
    evidence: {level: observed, source: "with a grid that reaches beyond a bound, both ops run in float"}

  - id: carried-grid
    says: The importer carries a grid across these ops to a tensor that has none.
    ops: [MaxPool, Reshape, Slice, Squeeze, Transpose, Unsqueeze]
    carries_grid: true
    evidence: {level: documented, source: "ONNX Runtime's propagation of Q/DQ pairs"}

  - id: fused-bias
    says: A MatMul and the Add of its bias become one op.
    ops: [MatMul]
    fuses_bias: true
    evidence: {level: observed, source: "one FullyConnected; on three axes, a Relu after it with no grid between leaves both in float"}

  - id: imported-bias
    says: The importer puts a float bias, or one with one scale, at input scale times weight scale.
    ops: [Conv, ConvTranspose, Gemm]
    quantizes_bias: true
    evidence: {level: observed, source: "either is right to one step"}

  - id: sigmoid-grid
    says: A 16-bit Sigmoid writes a fixed grid.
    ops: [Sigmoid]
    output_grid: {type: uint16, scale: 0.0000152587890625, zero_point: 0}
    evidence: {level: observed, source: "any other grid is replaced, and the next bias is then wrong"}

  - id: tanh-grid
    says: A 16-bit Tanh writes a fixed grid.
    ops: [Tanh]
    output_grid: {type: uint16, scale: 0.000030517578125, zero_point: 32768}
    evidence: {level: observed, source: "any other grid is replaced, and the next bias is then wrong"}

  - id: linear-weights
    says: Weights with a scale per channel are signed, with zero point 0.
    ops: [Conv, ConvTranspose, Gemm, MatMul]
    weights:
      per_tensor: [int8, uint8, int16]
      per_channel: [int4, int8, int16]
      computed: [uint8, int8, int16]
    evidence: {level: observed, source: "other per-channel weights are refused; a computed uint16 operand is cut to 8 bits"}

  - id: lpbq-weights
    says: A MatMul takes an int4 LPBQ weight whose blocks' integers are at most 16.
    ops: [MatMul]
    highest_lpbq_multiplier: 16
    evidence: {level: observed, source: "it runs in integers; on a Gemm it is left to the CPU, and on a Conv it fails"}

  - id: odd-lpbq
    says: LPBQ needs blocks of a multiple of 32, several columns, and an input of two to four axes.
    ops: [MatMul]
    hazard: odd-lpbq
    evidence: {level: observed, source: "other blocks run, and at many sizes give under 1 dB; the other forms are refused"}

  - id: wide-weights
    says: A 16-bit weight or second operand has no code above 32639.
    ops: [Conv, ConvTranspose, Gemm, MatMul]
    highest_code: 32639
    evidence: {level: observed, source: "a uint16 Conv gives 88 dB with codes up to 32639, and 64 dB with codes up to 32767"}

  - id: narrow-weights
    says: An 8-bit weight or second operand is symmetric if the first has 16 bits.
    ops: [Conv, ConvTranspose, Gemm, MatMul]
    narrow_weights_symmetric: true
    evidence: {level: observed, source: "a uint16 Conv gives 45 dB with asymmetric uint8 weights, and 78 dB with the same numbers as int16"}

  - id: grouped-transpose
    says: A grouped ConvTranspose has one scale for its weight.
    ops: [ConvTranspose]
    grouped_per_tensor: true
    evidence: {level: observed, source: "with a scale per channel it does not finalize"}

  - id: layer-norm-gain
    says: The gain of a layer norm has one scale, and is uint8 or symmetric int16.
    ops: [LayerNormalization]
    weights: {per_tensor: [uint8, int16]}
    evidence: {level: observed, source: "an int8 or asymmetric uint16 gain is left to the CPU"}

  - id: rms-norm-gain
    says: The gain of an RMS norm has one scale, and is not int8.
    ops: [RMSNormalization]
    weights: {per_tensor: [uint8, uint16, int16]}
    evidence: {level: observed, source: "an int8 gain is left to the CPU"}

  - id: instance-norm-gain
    says: The gain of an instance norm has one scale, and is unsigned.
    ops: [InstanceNormalization]
    weights: {per_tensor: [uint8, uint16]}
    evidence: {level: observed, source: "an int16 gain is refused"}

  - id: bias-scale
    says: A bias is int32 at input scale times weight scale, whatever scale it declares.
    ops: [Conv, ConvTranspose, Gemm]
    bias_limit: 1073741824
    evidence: {level: observed, source: "another per-channel scale gives 12 dB or less; a 16-bit depthwise Conv is right with 2^30.3 and wrong with 2^30.9"}

  - id: bias-wraps
    says: With 8-bit activations, the bias less the input's zero point times the weights' sum wraps at 32 bits.
    ops: [Conv, Gemm]
    bias_wraps_up_to_bits: 8
    evidence: {level: observed, source: "it changes sign past 2^31; the sum of products is right at 2^32 with uint8 and at 2^37 with uint16"}

  - id: smallest-multiplier
    says: Input scale times weight scale over output scale is at least 2^-23.5.
    ops: [Conv, ConvTranspose, Gemm, MatMul]
    min_multiplier: 8.43e-8
    evidence: {level: documented, source: "AIMET 2.35.1, whose guard says that a smaller one is misread"}

  - id: pad-one-axis
    says: A Pad with unequal ends is right only along one axis at a time.
    ops: [Pad]
    one_axis_at_a_time: true
    evidence: {level: observed, source: "with rows padded, and the last axis only at its end, the pad holds the next row"}

  - id: pad-end-of-rows
    says: A Pad with a constant must not pad the last axis only at its end.
    ops: [Pad]
    hazard: pads-end-of-rows
    evidence: {level: observed, source: "a Reshape to [1,8,8,8], such a Pad and a 1x1 Conv give 8 dB or less; with a Concat of zeros on another grid, 80 dB"}

  - id: gemm-factors
    says: Gemm has no alpha and no beta.
    ops: [Gemm]
    forms: [{alpha: 1, beta: 1}]
    otherwise: refused
    evidence: {level: observed, source: "with alpha 0.5 it is left to the CPU"}

  - id: undilated-transpose
    says: ConvTranspose has no dilation.
    ops: [ConvTranspose]
    forms: [{dilations: 1}]
    otherwise: refused
    evidence: {level: observed, source: "a dilated one is left to the CPU"}

  - id: undilated-pool
    says: MaxPool has no dilation.
    ops: [MaxPool]
    forms: [{dilations: 1}]
    otherwise: refused
    evidence: {level: observed, source: "a dilated one is left to the CPU"}

  - id: average-pool-rounding
    says: AveragePool rounds its output size down.
    ops: [AveragePool]
    forms: [{ceil_mode: 0}]
    otherwise: wrong
    evidence: {level: observed, source: "with ceil_mode and a last window that overhangs, it gives 8 dB"}

  - id: log-range
    says: A 16-bit Log needs an output range at least 4.1 wide.
    ops: [Log]
    narrowest_output: {type: uint16, span: 4.1}
    evidence: {level: observed, source: "ranges from 1 to 3.9 wide give full-scale errors"}

  - id: hard-sigmoid-range
    says: A 16-bit HardSigmoid needs an output range of 0 to 1.
    ops: [HardSigmoid]
    narrowest_output: {type: uint16, span: 0.995}
    evidence: {level: observed, source: "on a grid that ends at 0.55 it gives 12 dB"}

  - id: flat-softmax
    says: A 16-bit Softmax needs an input range at least 0.6 wide.
    ops: [Softmax]
    narrowest_input: {type: uint16, span: 0.6}
    evidence: {level: observed, source: "between two MatMuls, 9 scores on a grid about 0.1 wide give 16 dB, and on a wide one 86"}

  - id: softmax-range
    says: An 8-bit Softmax is inexact on a narrow output range.
    ops: [Softmax]
    narrowest_output: {type: uint8, span: 0.05}
    evidence: {level: observed, source: "57 steps of error for 0 to 0.005, 3 for 0 to 0.02, and 1 for 0 to 0.3"}

  - id: nearest-resize
    says: Only floor with asymmetric, and round_prefer_ceil with half_pixel or align_corners, pick the right pixels at every size.
    ops: [Resize]
    forms:
      - {mode: linear}
      - {mode: cubic}
      - {nearest_mode: floor, coordinate_transformation_mode: asymmetric}
      - {nearest_mode: round_prefer_ceil, coordinate_transformation_mode: half_pixel}
      - {nearest_mode: round_prefer_ceil, coordinate_transformation_mode: align_corners}
    otherwise: wrong
    evidence: {level: observed, source: "other pairs are accepted, and give wrong pixels at some sizes"}

  - id: depthwise-symmetric
    says: At 16 bits, a grouped Conv needs symmetric weights.
    ops: [Conv]
    hazard: grouped-asymmetric-weight
    evidence: {level: observed, source: "a 1x1 depthwise Conv of 4 channels with uint8 weights gives 14 to 25 dB"}

  - id: depthwise-pads
    says: A 1x1 grouped Conv must not pad its rows and only the end of its columns.
    ops: [Conv]
    hazard: grouped-uneven-pads
    evidence: {level: observed, source: "a uint8 1x1 depthwise Conv of 8 channels with pads [1,0,0,1] gives 5 dB"}

  - id: fused-silu
    says: At 16 bits, the target's own fusion of x * Sigmoid(x) on images is wrong at some sizes.
    ops: [Mul]
    after: [Sigmoid]
    hazard: image-silu
    barrier: true
    evidence: {level: observed, source: "after a 1x1 Conv on [1,4,10,10] it gives 3 dB, and after an Add on [1,32,8,8] 1 dB"}

  - id: fused-group-norm
    says: At 16 bits, the target's own fusion of a GroupNorm is wrong after some ops.
    ops: [Reshape]
    after: [InstanceNormalization]
    hazard: sixteen-bits
    barrier: true
    evidence: {level: observed, source: "Concat on [1,6,8,8], Reshape to two groups, InstanceNormalization, Reshape and Mul give 0 dB"}

  - id: scaled-softmax-clamp
    says: A Mul that is folded into a Softmax loses the clamp of its grid.
    ops: [Softmax]
    after: [Mul]
    forgets_input_clamp: true
    evidence: {level: observed, source: "a Mul by 0.2 on a grid that clips, then a Softmax, gives 17 dB"}

  - id: lone-channel-slopes
    says: At 16 bits, a PRelu with a slope for each channel needs a Conv before it.
    ops: [PRelu]
    hazard: lone-channel-slopes
    evidence: {level: observed, source: "a [C,1,1] slope straight after a graph input does not finalize"}

  - id: concat-clamp
    says: A Concat computes its inputs on its own grid, without the clamps of theirs.
    ops: [Concat]
    forgets_input_clamp: true
    evidence: {level: observed, source: "a Conv whose grid starts at 0, then a Concat whose grid does not, gives negative numbers"}

  - id: fused-clamp
    says: An op that is fused with the one before it loses the clamp of the grid between them.
    ops: [Clip, DepthToSpace, HardSwish, LeakyRelu, PRelu, Relu]
    after: [Add, Conv, ConvTranspose, Gemm, MatMul, Mul, Sub]
    forgets_input_clamp: true
    evidence: {level: observed, source: "a Conv on a narrow grid, then a LeakyRelu on a wider one, is not clipped"}

  - id: fused-clip
    says: At 16 bits, a Clip that is fused with the op before it clamps only to its grid.
    ops: [Clip]
    after: [Add, Conv, ConvTranspose, Gemm, MatMul, Mul, Sub]
    hazard: clip-inside-grid
    barrier: true
    evidence: {level: observed, source: "a Conv, then a Clip on a grid wider than its bounds, gives 5 dB or less"}

  - id: pad-before-pool
    says: A Pad must not feed an average pool directly.
    ops: [AveragePool, GlobalAveragePool]
    after: [Pad]
    hazard: always
    barrier: true
    evidence: {level: observed, source: "a Conv, a Pad and a 3x3 pool that pads only its ends give 5 dB; a global pool after a Pad can abort"}
