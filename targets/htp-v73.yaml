# The other generations extend this one.
# "Observed" means on the x86 simulator of QAIRT 2.51, through onnxruntime-qnn 2.7.0; not on a device.
version: 1
target: htp-v73
about: Qualcomm's Hexagon Tensor Processor, generation v73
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
    says: An op without encodings runs in float16.
    float16_casts: true
    evidence: {level: observed, source: "DQ, Cast, Softmax, Cast, Q between two Convs stays in one partition"}

  - id: recurrent-ops
    says: LSTM and GRU run in float on a device with float16, and not at all without it.
    ops: [GRU, LSTM]
    not_integer: true
    evidence: {level: observed, source: "between Q/DQ they do not finalize; for an SM8550 they run in float"}

  - id: missing-functions
    says: These functions run in float or on the CPU.
    ops: [Erf, Mod, Tan, ThresholdedRelu]
    not_integer: true
    evidence: {level: observed, source: "each between Q/DQ pairs, at 8 and 16 bits"}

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
    ops: [And, ArgMax, ArgMin, Atan, Ceil, Cos, Elu, Floor, Gather, GatherElements, Gelu,
          GlobalAveragePool, GlobalMaxPool, HardSwish, InstanceNormalization, LayerNormalization,
          Log, LogSoftmax, LpNormalization, Neg, Not, Or, Pad, Pow, RMSNormalization, ReduceMax,
          ReduceMean, ReduceMin, ReduceSum, Round, Sign, Sin, Softplus, Sqrt, Tanh, Where, Xor]
    max_rank: 4
    evidence: {level: observed, source: "with five, each is left to the CPU, does not finalize, or crashes at some sizes"}

  - id: dense-rank
    says: A MatMul by a vector, a constant matrix or a weight with several scales takes at most four axes.
    ops: [MatMul]
    max_dense_rank: 4
    evidence: {level: observed, source: "with five the first two are left to the CPU, and the last does not finalize"}

  - id: channel-weight-rank
    says: A MatMul on five axes does not compile if its weight has several scales.
    ops: [MatMul]
    hazard: channel-weight-on-five-axes
    otherwise: fails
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
    says: These ops keep their input's encoding.
    same_grid: true
    ops: [DepthToSpace, Expand, Flatten, Gather, GatherElements, MaxPool, Reshape, Resize, Slice,
          SpaceToDepth, Split, Squeeze, Tile, Transpose, Unsqueeze]
    evidence: {level: observed, source: "with another scale they run in float; Transpose ignores another zero point"}

  - id: clip-between-grids
    says: A change of encoding within one type needs a Clip to ride on.
    clip_between_grids: true
    evidence: {level: observed, source: "two Q/DQ pairs of one type in a row are merged into one on a third encoding"}

  - id: absorbed-clamp
    says: A clamp whose encoding lies within its bounds becomes part of the op before it.
    ops: [Clip, Relu]
    absorbed_clamp: true
    evidence: {level: observed, source: "with an encoding that reaches beyond a bound, both ops run in float"}

  - id: carried-grid
    says: The importer carries an encoding across these ops to a tensor that has none.
    ops: [MaxPool, Reshape, Slice, Squeeze, Transpose, Unsqueeze]
    carries_grid: true
    evidence: {level: documented, source: "ONNX Runtime's propagation of Q/DQ pairs"}

  - id: fused-bias
    says: A MatMul and the Add of its bias become one op.
    ops: [MatMul]
    fuses_bias: true
    evidence: {level: observed, source: "one FullyConnected; on three axes, a Relu after it with no encoding between leaves both in float"}

  - id: imported-bias
    says: The importer puts a float bias, or one with one scale, at input scale times weight scale.
    ops: [Conv, ConvTranspose, Gemm]
    quantizes_bias: true
    evidence: {level: observed, source: "either is right to one step"}

  - id: sigmoid-grid
    says: A 16-bit Sigmoid writes a fixed encoding.
    ops: [Sigmoid]
    output_grid: {type: uint16, scale: 0.0000152587890625, zero_point: 0}
    evidence: {level: observed, source: "any other encoding is replaced, and the next bias is then wrong"}

  - id: tanh-grid
    says: A 16-bit Tanh writes a fixed encoding.
    ops: [Tanh]
    output_grid: {type: uint16, scale: 0.000030517578125, zero_point: 32768}
    evidence: {level: observed, source: "any other encoding is replaced, and the next bias is then wrong"}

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
    evidence: {level: observed, source: "a Reshape to [1,8,8,8], such a Pad and a 1x1 Conv give 8 dB or less; with a Concat of zeros on another encoding, 80 dB"}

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
    says: A pool has no dilation.
    ops: [AveragePool, MaxPool]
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
    says: A 16-bit Log or LogSoftmax needs an output range at least 4.1 wide.
    ops: [Log, LogSoftmax]
    narrowest_output: {type: uint16, span: 4.1}
    evidence: {level: observed, source: "ranges from 1 to 3.9 wide give full-scale errors"}

  - id: hard-sigmoid-range
    says: A 16-bit HardSigmoid needs an output range of 0 to 1.
    ops: [HardSigmoid]
    narrowest_output: {type: uint16, span: 0.995}
    evidence: {level: observed, source: "on an encoding that ends at 0.55 it gives 12 dB"}

  - id: flat-softmax
    says: A 16-bit Softmax needs an input range at least 0.6 wide.
    ops: [Softmax]
    narrowest_input: {type: uint16, span: 0.6}
    evidence: {level: observed, source: "between two MatMuls, 9 scores on an encoding about 0.1 wide give 16 dB, and on a wide one 86"}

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
    says: At 16 bits, the target's own fusion of a GroupNorm loses the clamp of the norm's encoding, and is wrong after some ops.
    ops: [Reshape]
    after: [InstanceNormalization]
    hazard: unlimited-norm
    barrier: true
    guards: outliers
    evidence: {level: observed, source: "Concat on [1,6,8,8], Reshape to two groups, InstanceNormalization, Reshape and Mul give 0 dB"}

  - id: scaled-softmax-clamp
    says: A Mul that is folded into a Softmax loses the clamp of its encoding.
    ops: [Softmax]
    after: [Mul]
    forgets_input_clamp: true
    evidence: {level: observed, source: "a Mul by 0.2 on an encoding that clips, then a Softmax, gives 17 dB"}

  - id: lone-channel-slopes
    says: At 16 bits, a PRelu with several slopes needs a Conv before it.
    ops: [PRelu]
    hazard: lone-channel-slopes
    evidence: {level: observed, source: "a [C,1,1] slope straight after a graph input does not finalize, nor does a [C] one after a Transpose"}

  - id: concat-clamp
    says: A Concat computes its inputs on its own encoding, without the clamps of theirs.
    ops: [Concat]
    forgets_input_clamp: true
    evidence: {level: observed, source: "a Conv whose encoding starts at 0, then a Concat whose encoding does not, gives negative numbers"}

  - id: fused-clamp
    says: An op that is fused with the one before it loses the clamp of the encoding between them.
    ops: [Clip, DepthToSpace, HardSwish, LeakyRelu, PRelu, Relu]
    after: [Add, Clip, Conv, ConvTranspose, Gemm, MatMul, Mul, Sub]
    forgets_input_clamp: true
    evidence: {level: observed, source: "a Conv on a narrow encoding, then a LeakyRelu on a wider one, is not clipped"}

  - id: clamp-before-slice
    says: A Relu after a Slice loses the clamp of the encoding before that Slice.
    ops: [Relu]
    after: [Slice, Split]
    hazard: earlier-clamp
    barrier: true
    guards: input
    otherwise: inexact
    evidence: {level: observed, source: "a Conv on a narrow encoding, a Slice, and a Relu on a wider one give -4 dB"}

  - id: clamp-before-resize
    says: A LeakyRelu or PRelu loses the clamp of the encoding before a Resize or a Concat.
    ops: [LeakyRelu, PRelu]
    after: [Concat, Resize]
    hazard: earlier-clamp
    barrier: true
    guards: input
    otherwise: inexact
    evidence: {level: observed, source: "a Conv on a narrow encoding, such an op on the same, and a LeakyRelu on a wider one give -4 dB"}

  - id: clamp-before-shuffle
    says: A Concat loses the clamp of the encoding before an op that only rearranges its input.
    ops: [Concat]
    after: [Concat, DepthToSpace, SpaceToDepth, Tile]
    hazard: earlier-clamp
    barrier: true
    guards: input
    otherwise: inexact
    evidence: {level: observed, source: "a Conv on a narrow encoding, such an op on the same, and a Concat on a wider one give -1 dB or less"}

  - id: fused-clip
    says: A Clip that is fused with the op before it clamps only to its encoding.
    ops: [Clip]
    after: [Add, Conv, ConvTranspose, Gemm, MatMul, Mul, Sub]
    hazard: clip-inside-grid
    barrier: true
    guards: output
    evidence: {level: observed, source: "a Conv, then a Clip on an encoding wider than its bounds, gives 5 dB or less"}

  - id: handed-on-input
    says: An input that reaches an output with no arithmetic between is neither rounded nor clamped.
    ops: [Clip, Gather, Relu, Slice, Split]
    hazard: input-to-output
    barrier: true
    guards: input
    otherwise: inexact
    evidence: {level: observed, source: "a Slice of an input's first channels, as an output, gives numbers beyond their encoding"}

  - id: pad-before-pool
    says: A Pad must not feed an average pool directly.
    ops: [AveragePool, GlobalAveragePool]
    after: [Pad]
    hazard: always
    barrier: true
    evidence: {level: observed, source: "a Conv, a Pad and a 3x3 pool that pads only its ends give 5 dB; a global pool after a Pad can abort"}

  - id: no-empty-tensors
    says: No tensor is empty.
    forms: [{empty: false}]
    otherwise: fails
    evidence: {level: observed, source: "a Concat with an empty input does not run, and a Split with an empty part does not finalize"}

  - id: plain-reshape
    says: The vendor's importer lists Reshape only without allowzero.
    ops: [Reshape]
    forms: [{allowzero: 0}]
    otherwise: avoided
    evidence: {level: documented, source: "the table of supported ONNX ops in the SDK's manual"}

  - id: plain-gemm
    says: The vendor's importer lists Gemm only with transA = 0 and transB = 1.
    ops: [Gemm]
    forms: [{transA: 0, transB: 1}]
    otherwise: avoided
    evidence: {level: documented, source: "the table of supported ONNX ops in the SDK's manual"}

  - id: resize-axes
    says: A Resize changes only the one or two axes after the channels.
    ops: [Resize]
    forms: [{rank: 3..4, changed_axes: 2..}]
    otherwise: refused
    evidence: {level: observed, source: "one of axis 0 or 1, or of a matrix, is left to the CPU; one of five axes may not finalize"}

  - id: resize-options
    says: A Resize has no antialiasing, no region and no half_pixel_symmetric.
    ops: [Resize]
    forms:
      - antialias: 0
        coordinate_transformation_mode: [half_pixel, pytorch_half_pixel, align_corners, asymmetric]
    otherwise: refused
    evidence: {level: observed, source: "each is left to the CPU"}

  - id: resize-scales
    says: A Resize works its scales out from its sizes, whatever scales it is given.
    ops: [Resize]
    forms: [{exact_scales: true}]
    otherwise: wrong
    evidence: {level: observed, source: "a linear one by 0.5 of 75 x 75 gives -1 dB"}

  - id: cubic-resize
    says: A cubic Resize is right only at 8 bits, on images, with half_pixel and on its input's encoding.
    ops: [Resize]
    when: {mode: cubic}
    forms:
      - {bits: 8, rank: 4, coordinate_transformation_mode: half_pixel, exclude_outside: 0, shares_grid: true}
    otherwise: wrong
    evidence: {level: observed, source: "at 16 bits with align_corners it gives -14 dB, and with exclude_outside 27"}

  - id: pool-pads
    says: An AveragePool pads one position at the end, or half its kernel around windows that overlap.
    ops: [AveragePool]
    hazard: lopsided-pool-pads
    evidence: {level: observed, source: "a 3 x 3 pool with pads [2,2,0,0], or with stride 3 and pads of 1, is wrong"}

  - id: flat-average-pool
    says: An AveragePool has at most two spatial axes.
    ops: [AveragePool]
    forms: [{rank: ..4}]
    otherwise: wrong
    evidence: {level: observed, source: "at 16 bits, a 3-D one that counts its padding gives 0 dB, and some others under 10"}

  - id: one-output
    says: These ops give their first output alone.
    ops: [LayerNormalization, MaxPool]
    forms: [{outputs: 1}]
    otherwise: refused
    evidence: {level: observed, source: "with its mean or its indices read, the op is left to the CPU"}

  - id: forward-sum
    says: A CumSum runs forwards, includes each element, and has at most four axes.
    ops: [CumSum]
    forms: [{exclusive: 0, reverse: 0, rank: ..4}]
    otherwise: refused
    evidence: {level: observed, source: "any other is left to the CPU"}

  - id: narrow-sum-axis
    says: An 8-bit CumSum is right only along the last axis.
    ops: [CumSum]
    when: {bits: 8}
    forms: [{axis_at: last}]
    otherwise: wrong
    evidence: {level: observed, source: "along another it gives 2 dB or less"}

  - id: first-extreme
    says: ArgMax and ArgMin give the first of equal extremes.
    ops: [ArgMax, ArgMin]
    forms: [{select_last_index: 0}]
    otherwise: refused
    evidence: {level: observed, source: "with select_last_index they are left to the CPU"}

  - id: narrow-comparisons
    says: GreaterOrEqual and LessOrEqual take no 8-bit tensors.
    ops: [GreaterOrEqual, LessOrEqual]
    when: {bits: 8}
    otherwise: refused
    evidence: {level: observed, source: "before a Where, both are left to the CPU"}

  - id: compared-grids
    says: A comparison of two encodings takes numbers as equal that differ by under a hundredth of a step.
    ops: [Equal, Greater, GreaterOrEqual, Less, LessOrEqual]
    hazard: threshold-off-grid
    otherwise: avoided
    evidence: {level: observed, source: "Less is false for half of the pairs at scales 0.05 and 0.049995, at 8 and at 16 bits"}

  - id: negative-indices
    says: A computed index never counts from the end.
    ops: [Gather, GatherElements]
    when: {first: computed}
    hazard: negative-indices
    evidence: {level: observed, source: "with negative ones it gives 6 dB or less"}

  - id: negative-table-indices
    says: A computed index into a constant table never counts from the end; token ids seldom do.
    ops: [Gather, GatherElements]
    when: {first: constant}
    hazard: negative-indices
    otherwise: avoided
    evidence: {level: observed, source: "with negative ones it gives 6 dB or less"}

  - id: whole-base
    says: A Pow does not broadcast its base.
    ops: [Pow]
    forms: [{broadcast: 1}]
    otherwise: wrong
    evidence: {level: observed, source: "2 to the power of x gives -2 dB"}

  - id: float-exponent
    says: A Pow's exponent is a float.
    ops: [Pow]
    forms: [{second_type: [float32, float16]}]
    otherwise: refused
    evidence: {level: observed, source: "with an int64 one it is left to the CPU"}

  - id: odd-power
    says: At 16 bits, an odd power of a negative number is wrong.
    ops: [Pow]
    when: {bits: 16}
    hazard: odd-power
    evidence: {level: observed, source: "the cube of a tensor of both signs"}

  - id: pad-modes
    says: A Pad does not wrap, and does not cut where it reflects.
    ops: [Pad]
    forms: [{mode: [constant, edge]}, {mode: reflect, second_numbers: 0..}]
    otherwise: refused
    evidence: {level: observed, source: "it is left to the CPU"}

  - id: pad-level
    says: A Pad clamps its constant to its input's range.
    ops: [Pad]
    hazard: level-outside-input
    evidence: {level: observed, source: "an input that ends at 0.6 is padded with 0.6, and not with 1"}

  - id: interleaved-grids
    says: A Concat that interleaves its inputs skips their change of encoding.
    ops: [Concat]
    when: {axis_at: last, axis_size: 1, rank: 2..}
    hazard: several-grids
    evidence: {level: observed, source: "the two halves of a rotary embedding give 12 to 30 dB"}

  - id: stacked-grids
    says: A Concat of images along the first axis skips the change of encoding of some.
    ops: [Concat]
    when: {axis_at: first, rank: 4..}
    hazard: several-grids
    evidence: {level: observed, source: "a batch of 9 and a batch of 1 give 17 dB"}

  - id: concat-as-pad
    says: A Concat with constant zeros on its own encoding becomes a Pad, with a Pad's faults.
    ops: [Concat]
    hazard: pad-in-disguise
    otherwise: untested
    evidence: {level: observed, source: "at 16 bits, a class token of zeros before 196 others does not finalize"}

  - id: conv-pads
    says: A Conv's pads are smaller than its kernel.
    ops: [Conv]
    hazard: pads-beyond-kernel
    otherwise: fails
    evidence: {level: observed, source: "a 3 x 3 Conv with pads [3,0,0,3] after a Reshape crashes"}

  - id: strided-dilation
    says: A Conv with strides has no dilation.
    ops: [Conv]
    when: {strides: 2..}
    forms: [{dilations: 1}]
    otherwise: fails
    evidence: {level: observed, source: "a depthwise one, or a 1 x 1 one, with both of 2 does not finalize"}

  - id: deep-conv
    says: A 3-D Conv has 8-bit weights, and no dilation.
    ops: [Conv]
    when: {rank: 5}
    forms: [{second_bits: 8, dilations: 1}]
    otherwise: fails
    evidence: {level: observed, source: "with int4 or int16 weights, or dilated in depth, it does not finalize"}

  - id: flat-transpose
    says: A ConvTranspose has at most two spatial axes.
    ops: [ConvTranspose]
    forms: [{rank: ..4}]
    otherwise: wrong
    evidence: {level: observed, source: "a 3-D one does not finalize with groups or int16 weights, and is wrong with many strides and pads"}

  - id: grouped-transpose-forms
    says: A grouped ConvTranspose has strides of 1 or 2, and a kernel of at most 4.
    ops: [ConvTranspose]
    when: {grouping: [depthwise, groups]}
    forms: [{strides: ..2, kernel_shape: ..4}]
    otherwise: wrong
    evidence: {level: observed, source: "a depthwise one with strides of 3 and an output_padding gives -1 dB, and one of 5 x 5 12 dB"}

  - id: output-padding
    says: Some tap of a ConvTranspose reaches each position of its output.
    ops: [ConvTranspose]
    hazard: output-beyond-taps
    evidence: {level: observed, source: "with a kernel and strides of 2, an output_padding of 1 is wrong; with a kernel of 1, so is a fused LeakyRelu"}

  - id: small-depthwise-codes
    says: At 16 bits, a grouped Conv is inexact with weight codes of under 8 bits.
    ops: [Conv]
    when: {bits: 16, grouping: [depthwise, groups]}
    hazard: small-codes
    otherwise: inexact
    evidence: {level: observed, source: "int4 codes give 56 dB, and the same numbers as 16 times those codes 75"}

  - id: small-transposed-codes
    says: At 16 bits, a ConvTranspose is inexact with weight codes of under 8 bits.
    ops: [ConvTranspose]
    when: {bits: 16}
    hazard: small-codes
    otherwise: inexact
    evidence: {level: observed, source: "int4 codes give 53 dB, and the same numbers as 16 times those codes 77"}

  - id: norm-parameters
    says: The gain and the bias of a layer or RMS norm are vectors.
    ops: [LayerNormalization, RMSNormalization]
    forms: [{second_rank: 1, third_rank: 1}]
    otherwise: refused
    evidence: {level: observed, source: "with [1,1,C] it is left to the CPU"}

  - id: instance-norm-epsilon
    says: The epsilon of an instance norm is positive.
    ops: [InstanceNormalization]
    forms: [{epsilon: 1e-30..}]
    otherwise: refused
    evidence: {level: observed, source: "with 0 it is left to the CPU"}

  - id: grid-sample-modes
    says: GridSample is linear or nearest.
    ops: [GridSample]
    forms: [{mode: [linear, nearest]}]
    otherwise: refused
    evidence: {level: observed, source: "a cubic one is left to the CPU"}

  - id: clipped-silu
    says: The target's own fusion of x * Sigmoid(x) loses the clamp of the Sigmoid's encoding.
    ops: [Mul]
    after: [Sigmoid]
    hazard: clipped-silu
    barrier: true
    guards: input
    evidence: {level: observed, source: "at 8 bits, with a gate that ends at 0.7"}

  - id: unit-axes
    says: A reduction does not run over an axis of size 1.
    ops: [ReduceMax, ReduceMean, ReduceMin, ReduceSum]
    forms: [{axis_size: 2..}]
    otherwise: wrong
    evidence: {level: observed, source: "at 16 bits, the mean of all of [1,64] after a MatMul gives 0"}

  - id: lone-row
    says: A product with a constant weight has more than one number as its input.
    ops: [Gemm, MatMul]
    when: {second: constant, second_rank: 2..}
    forms: [{first_size: 2..}]
    otherwise: fails
    evidence: {level: observed, source: "[1,1] by a per-channel weight crashes"}

  - id: square-products
    says: A Reshape to five axes must not cut a product into square matrices.
    ops: [Reshape, Unsqueeze]
    when: {output_rank: 5}
    hazard: square-products
    barrier: true
    evidence: {level: observed, source: "[96,6] by a constant [6,6], as [1,4,4,6,6], gives 1 dB or less; other sizes crash"}

  - id: sliced-transpose
    says: The importer may push a Transpose through the Slices that read it, onto the CPU.
    ops: [Transpose]
    hazard: read-by-slices
    waivable: true
    otherwise: untested
    evidence: {level: observed, source: "two halves of a transposed tensor, one of which is transposed back"}

  - id: wrapping-norm
    says: A 16-bit LpNormalization wraps where its encoding should clip.
    ops: [LpNormalization]
    when: {bits: 16}
    hazard: saturates
    evidence: {level: observed, source: "on an encoding that holds four fifths of its results it gives 0 dB"}

  - id: wrapping-softmax
    says: A Softmax of a few elements wraps where its encoding should clip.
    ops: [Softmax]
    when: {axis_size: ..3}
    hazard: saturates
    evidence: {level: observed, source: "one of a single element, on an encoding that ends at 0.8, gives 12 dB"}

  - id: shared-grid-bounds
    says: An 8-bit Max or Min does not take a constant array on the encoding of its input and its output.
    ops: [Max, Min]
    when: {bits: 8}
    hazard: constant-on-shared-grid
    widen: true
    otherwise: fails
    evidence: {level: observed, source: "such a Max does not finalize"}

  - id: self-extremum
    says: An 8-bit Max or Min of a tensor with itself spoils that tensor, at many sizes.
    ops: [Max, Min]
    when: {bits: 8}
    hazard: repeated-operand
    evidence: {level: observed, source: "after a Conv to 12 x 12, the tensor's other reader gives 3 dB or less; at 48 x 6, so does a Relu after the Max"}

  - id: computed-extremum
    says: An 8-bit Max or Min of two computed tensors spoils them, at many sizes.
    ops: [Max, Min]
    when: {bits: 8}
    hazard: two-computed-operands
    widen: true
    evidence: {level: observed, source: "after a Conv to 12 x 14 or 37 x 6, the tensor's other reader gives 0 dB or less"}

  - id: nearest-images
    says: A nearest Resize takes round_prefer_ceil only on images.
    ops: [Resize]
    when: {mode: nearest}
    forms: [{rank: 4}, {nearest_mode: floor, coordinate_transformation_mode: asymmetric}]
    otherwise: refused
    evidence: {level: observed, source: "on three or five axes it is left to the CPU"}

  - id: transposed-indices
    says: The importer aborts if it moves a Transpose onto the indices that ArgMax or ArgMin gives.
    ops: [ArgMax, ArgMin]
    hazard: transposed-indices
    otherwise: untested
    evidence: {level: observed, source: "after a Conv, with keepdims or along the last axis"}

  - id: deep-indices
    says: No int64 tensor has five axes.
    ops: [Cast, Reshape]
    when: {rank: 5}
    forms: [{first_type: [float32, float16, bool, uint8, int32], to: [1, 2, 6, 9, 10]}]
    otherwise: fails
    evidence: {level: observed, source: "a Cast to one aborts, and a Reshape of one does not finalize"}

  - id: unit-range
    says: At 16 bits, these ops need an input range at least 1 wide.
    ops: [Ceil, Elu]
    narrowest_input: {type: uint16, span: 0.99}
    evidence: {level: observed, source: "on an encoding 0.2 wide they give 0 dB"}

  - id: wide-reciprocal-range
    says: A 16-bit Reciprocal needs an input range that reaches 1 or -1, as any does that is 2 wide.
    ops: [Reciprocal]
    narrowest_input: {type: uint16, span: 2}
    evidence: {level: observed, source: "on an encoding that ends at 0.6 it gives 8 dB"}

  - id: reciprocal-range
    says: An 8-bit Reciprocal needs an input range that reaches 1 or -1, as any does that is 2 wide.
    ops: [Reciprocal]
    narrowest_input: {type: uint8, span: 2}
    evidence: {level: observed, source: "on an encoding from -0.7 to 0.7 it gives 10 dB"}

  - id: wide-softplus
    says: A 16-bit Softplus is little better than an 8-bit one.
    ops: [Softplus]
    when: {bits: 16}
    otherwise: inexact
    evidence: {level: observed, source: "it gives 40 dB or less"}

  - id: bool-casts
    says: A Cast of integers to bool is right only for 0 and 1.
    ops: [Cast]
    when: {first_type: [int32, int64], to: 9}
    otherwise: wrong
    evidence: {level: observed, source: "any other number gives a byte that is neither true nor false"}

  - id: folded-shift
    says: The target folds the Add or Sub of one number into the op before it, and loses its clamp.
    ops: [Add, Sub]
    after: [Add, Conv, ConvTranspose, Gemm, MatMul, Sub]
    hazard: clipped-shift
    barrier: true
    guards: output
    evidence: {level: observed, source: "x - 3.5 + 3.5 on an encoding that clips gives 1 dB, and a 16-bit Conv before it 9"}

  - id: wide-angles
    says: An 8-bit Cos or Sin is inexact over many turns.
    ops: [Cos, Sin]
    when: {bits: 8, first_span: 64..}
    otherwise: inexact
    evidence: {level: observed, source: "on an input range 100 wide it gives 26 dB, even between conversions to 16 bits"}

  - id: copied-border
    says: A Pad that repeats its input onto another encoding loses the clamp of the input's.
    ops: [Pad]
    when: {mode: [edge, reflect]}
    hazard: several-grids
    evidence: {level: observed, source: "at 16 bits, an edge Pad onto a wider encoding gives 16 dB"}

  - id: narrow-flat-softmax
    says: An 8-bit Softmax is inexact on an input range under 1 wide.
    ops: [Softmax]
    narrowest_input: {type: uint8, span: 1.01}
    evidence: {level: observed, source: "on an encoding that ends at 0.7 it gives 25 dB"}

  - id: last-window
    says: With ceil_mode, a MaxPool keeps a last window that starts beyond its input.
    ops: [MaxPool]
    hazard: drops-last-window
    otherwise: fails
    evidence: {level: observed, source: "a kernel of 2 with strides of 3 on 3 x 4 crashes"}

  - id: softmax-zero-point
    says: An 8-bit Softmax writes an encoding that starts at zero.
    ops: [Softmax]
    when: {bits: 8}
    hazard: unused-negatives
    evidence: {level: observed, source: "on an encoding from -0.2 to 1 it gives 6 dB or less"}

  - id: saturating-sum
    says: A 16-bit CumSum carries on from a sum that its encoding has clipped.
    ops: [CumSum]
    when: {bits: 16}
    hazard: saturates
    otherwise: inexact
    evidence: {level: observed, source: "on an encoding that holds half its results it gives 24 dB"}

  - id: staged-pool
    says: A large AveragePool runs in stages, which its output's encoding clips.
    ops: [AveragePool]
    when: {kernel_shape: 4.., strides: 4..}
    hazard: saturates
    evidence: {level: observed, source: "at 16 bits, a kernel and strides of 4 give 31 dB, and of 16 20 dB"}

  - id: gathered-grids
    says: A Concat skips the change of encoding of what a GatherElements gives.
    ops: [Concat]
    after: [GatherElements]
    hazard: several-grids
    evidence: {level: observed, source: "at 16 bits it gives -2 dB"}

  - id: depthwise-scales
    says: At 16 bits, a 1 x 1 depthwise Conv needs a scale for each channel.
    ops: [Conv]
    when: {bits: 16, grouping: depthwise, second_bits: 8}
    hazard: pointwise-on-one-scale
    evidence: {level: observed, source: "with one scale for its int8 weight it gives 20 dB"}

  - id: repeated-input
    says: A Concat of one tensor with itself skips the change of encoding.
    ops: [Concat]
    hazard: repeats-on-other-grid
    evidence: {level: observed, source: "onto an encoding half as wide it gives 15 dB"}

  - id: wrapping-hard-sigmoid
    says: A 16-bit HardSigmoid is wrong where its encoding should clip.
    ops: [HardSigmoid]
    when: {bits: 16}
    hazard: saturates
    evidence: {level: observed, source: "on an encoding from -0.5 to 0.5 it gives 17 dB"}

  - id: wide-sparse-windows
    says: With 16-bit weights, a kernel is at most 7 long or 3 strides, and only a depthwise one is dilated.
    ops: [Conv, ConvTranspose]
    when: {second_bits: 16}
    hazard: long-window
    evidence: {level: observed, source: "a dilated 3 x 3 gives 22 dB, and a 9 x 9 12 dB"}

  - id: sliced-grids
    says: A Concat skips the change of encoding of a small Slice that has been reshaped.
    ops: [Concat]
    hazard: reshaped-slice
    evidence: {level: observed, source: "the unrotated half of one token's heads gives 3 to 7 dB"}

  - id: gelu-tail
    says: A 16-bit Gelu gives x / 4096, and not 0, far below zero.
    ops: [Gelu]
    when: {bits: 16}
    hazard: negative-tail
    otherwise: inexact
    evidence: {level: observed, source: "-200 gives -0.05, and -30 gives -0.007"}

  - id: strided-depthwise-border
    says: At 16 bits, a 5 x 5 depthwise Conv with strides of 2 is inexact in every other row of its left column.
    ops: [Conv]
    when: {bits: 16, grouping: depthwise, kernel_shape: 5, strides: 2}
    hazard: pads-left-off-zero
    waivable: true
    otherwise: inexact
    evidence: {level: observed, source: "58 steps at 56 pixels; 1 with a sixth column, with no left pad, or with zero point 0"}

  - id: shifted-transpose
    says: The target folds the Add of a number for each channel into a ConvTranspose, wrongly.
    ops: [Add]
    after: [ConvTranspose]
    hazard: channel-shift
    barrier: true
    evidence: {level: observed, source: "5 to 21 dB, with a computed or a constant addend, at 8 and 16 bits"}

  - id: signed-byte-casts
    says: A Cast does not read int8.
    ops: [Cast]
    when: {first_type: int8}
    otherwise: refused
    evidence: {level: observed, source: "a Cast to int32 is left to the CPU"}

  # What the sweep tries, less what the facts above exclude. See tests/sweep/op_forms.py.
  - id: tested-functions
    says: These forms of the functions of one number were shown to be right.
    ops: [Atan, Ceil, Cos, Elu, Exp, Floor, HardSigmoid, HardSwish, Log, Neg, Reciprocal, Round,
          Sigmoid, Sign, Sin, Softplus, Sqrt, Tanh]
    forms:
      - {first_type: float32, alpha: 0..2, beta: 0..1}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-gelus
    says: These forms of Gelu were shown to be right.
    ops: [Gelu]
    forms: [{first_type: float32, approximate: any, step_ratio: ..100}]
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-leaks
    says: These forms of LeakyRelu were shown to be right.
    ops: [LeakyRelu]
    forms: [{first_type: float32, alpha: 0.001..0.5}]
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-clamps
    says: These forms of the clamps were shown to be right.
    ops: [Clip, Relu]
    forms:
      - {first_type: float32, step_ratio: ..4096}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-arithmetic
    says: These forms of arithmetic were shown to be right.
    ops: [Abs, Add, Div, Max, Min, Mul, Sub]
    forms:
      - {first_type: [float32, int32, int64]}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-slopes
    says: These forms of PRelu were shown to be right.
    ops: [PRelu]
    forms:
      - {first_type: float32, second: constant, rank: ..4}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-powers
    says: These forms of Pow were shown to be right.
    ops: [Pow]
    forms:
      - {first_type: float32, second: constant, second_numbers: -2..4}
      - {first_type: float32, second: computed}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-comparisons
    says: These forms of the comparisons were shown to be right.
    ops: [Equal, Greater, GreaterOrEqual, Less, LessOrEqual]
    forms:
      - {first_type: [float32, int32, int64]}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-choices
    says: These forms of Where were shown to be right.
    ops: [Where]
    forms:
      - {second_type: float32, rank: 1..}
      - {second_type: [int32, int64]}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-softmaxes
    says: These forms of the ops that normalise along one axis were shown to be right.
    ops: [LogSoftmax, LpNormalization, Softmax]
    forms:
      - {first_type: float32, axis: any, axis_size: 2..}
      - {first_type: float32, axis: any, step_ratio: ..4096}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-arg-max
    says: These forms of ArgMax were shown to be right.
    ops: [ArgMax]
    forms:
      - {first_type: float32, axis: any, keepdims: any}
      - {first_type: int32, rank: ..2, axis: any, keepdims: any}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-arg-min
    says: These forms of ArgMin were shown to be right.
    ops: [ArgMin]
    forms:
      - {first_type: float32, axis: any, keepdims: any}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-reductions
    says: These forms of the reductions were shown to be right.
    ops: [CumSum, ReduceMax, ReduceMean, ReduceMin, ReduceSum]
    forms:
      - {first_type: float32, keepdims: any}
      - {first_type: [int32, int64], rank: ..4, keepdims: any}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-norms
    says: These forms of the norms were shown to be right.
    ops: [InstanceNormalization, LayerNormalization, RMSNormalization]
    forms:
      - {first_type: float32, second: constant, axis: any, epsilon: 0..0.1}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-rows
    says: These lengths of a norm's rows were shown to be right.
    ops: [LayerNormalization, RMSNormalization]
    forms: [{axis_size: ..32768, axis: any, epsilon: any}]
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep; at 65,536 an 8-bit layer norm gives 1 dB"}

  - id: tested-convolutions
    says: These forms of the convolutions were shown to be right.
    ops: [Conv, ConvTranspose]
    forms:
      - first_type: float32
        second: constant
        group: any
        strides: 1..32
        dilations: any
        output_padding: any
        kernel_shape: any
        pads: any
        auto_pad: any
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-pools
    says: These forms of the pools were shown to be right.
    ops: [AveragePool, GlobalAveragePool, GlobalMaxPool, MaxPool]
    forms:
      - first_type: float32
        strides: any
        dilations: 1
        ceil_mode: any
        count_include_pad: any
        kernel_shape: any
        pads: any
        auto_pad: any
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-products
    says: These forms of the matrix products were shown to be right.
    ops: [Gemm, MatMul]
    forms:
      - {first_type: float32, transA: any, transB: any}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-resizes
    says: These forms of Resize were shown to be right.
    ops: [Resize]
    forms:
      - first_type: float32
        mode: any
        nearest_mode: any
        coordinate_transformation_mode: any
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-samplers
    says: These forms of GridSample were shown to be right.
    ops: [GridSample]
    forms:
      - {first_type: float32, spatial_sizes: 2.., mode: any, padding_mode: any, align_corners: any}
      - {first_type: float32, mode: any, padding_mode: any}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-moves
    says: These forms of the ops that move elements were shown to be right.
    ops: [Concat, DepthToSpace, Expand, Flatten, Gather, GatherElements, Identity, Reshape, Slice,
          SpaceToDepth, Split, Squeeze, Tile, Unsqueeze]
    forms:
      - first_type: [float32, int32, int64, bool]
        axis: any
        mode: any
        blocksize: any
        allowzero: any
        num_outputs: any
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-transposes
    says: These forms of Transpose were shown to be right.
    ops: [Transpose]
    forms:
      - {first_type: [float32, int32, bool], perm: any}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-pads
    says: These forms of Pad were shown to be right.
    ops: [Pad]
    forms:
      - {first_type: float32, mode: any}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-repeats
    says: These forms of Expand and Tile on integers were shown to be right.
    ops: [Expand, Tile]
    when: {first_type: [int32, int64, bool]}
    forms:
      - {rank: 1..4}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

  - id: tested-int64
    says: These forms of any op on int64 were shown to be right.
    when: {first_type: int64}
    forms:
      - {rank: ..4}
    otherwise: untested
    evidence: {level: observed, source: "./dev sweep"}

# What the proof tries at an op that the HTP simulator gets wrong. Most are the hazards of facts above,
# without the conditions under which those were seen.
remedies:
  - {id: put-barrier, says: a barrier before it, hazard: always, barrier: true}
  - {id: use-16-bits, says: 16 bits, when: {bits: 8}, hazard: always, widen: true}
  - {id: use-whole-grid, says: an encoding that holds all its results, hazard: saturates}
  - {id: start-at-zero, says: an encoding that starts at zero, hazard: unused-negatives}
  - {id: share-grid, says: its inputs on its output's encoding, ops: [Concat, Max, Min, Pad], hazard: several-grids}
  - {id: separate-operands, says: a constant for its second operand, ops: [Max, Min], hazard: repeated-operand}
  - id: respell
    says: other ops in its place
    ops: [AveragePool, Conv, ConvTranspose, CumSum, MaxPool, Pad, Pow, Resize]
  - {id: gather-windows, says: its windows side by side, ops: [Conv], hazard: long-window}
  - {id: pad-before, says: a Pad for its pads, ops: [Conv], hazard: pads-beyond-kernel}
  - {id: even-pads, says: a Pad for its uneven pads, ops: [Conv], hazard: grouped-uneven-pads}
  - {id: centre-weight, says: a symmetric weight, ops: [Conv], hazard: grouped-asymmetric-weight}
  - {id: spread-scale, says: a scale for each channel, ops: [Conv], hazard: pointwise-on-one-scale}
  - {id: enlarge-codes, says: larger codes for its weight, ops: [Conv, ConvTranspose], hazard: small-codes}
  - {id: multiply-blocks, says: its blocks multiplied out, ops: [MatMul], hazard: odd-lpbq}
  - {id: concat-zeros, says: a Concat of zeros, ops: [Pad], hazard: pads-end-of-rows}
  - {id: regrid-zeros, says: another encoding for its zeros, ops: [Concat], hazard: pad-in-disguise}
  - {id: guard-indices, says: a guard against negative indices, ops: [Gather, GatherElements], hazard: negative-indices}
  - {id: spell-out-slopes, says: its slopes spelled out, ops: [PRelu], hazard: lone-channel-slopes}
  - {id: slice-first, says: its Slices before it, ops: [Transpose], hazard: read-by-slices}
  - {id: flatten-indices, says: a flat input, ops: [ArgMax, ArgMin], hazard: transposed-indices}
  - {id: use-float16, says: float16, float16: true}
