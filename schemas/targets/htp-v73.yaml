# Qualcomm's Hexagon Tensor Processor, generation v73 (SM8550, SA8255, QCS9100).
# "Observed" means on the x86 simulator of QAIRT 2.51, through onnxruntime-qnn 2.7.0; not on a device.
version: 1
target: htp-v73
rules: [gelu-from-erf, hardswish, layer-norm]

facts:
  - id: requantize-rounding
    says: A sum is rescaled and rounded once, ties to even.
    ties: even
    evidence: {level: assumed, source: "Qualcomm publishes no tie rule; this is ONNX's"}

  - id: activation-types
    says: Activations are unsigned, at 8 or 16 bits.
    activation_types: [uint8, uint16]
    evidence: {level: observed, source: "an int16 LeakyRelu is left to the CPU; as uint16 it is not"}

  - id: highest-rank
    says: Tensors have at most five axes.
    max_rank: 5
    evidence: {level: observed, source: "a rank-6 Transpose is left to the CPU"}

  - id: integer-ops
    says: These ops run in integers when all their activations have one type.
    integer: true
    ops: [Abs, Add, ArgMax, Atan, AveragePool, Clip, Concat, Conv, ConvTranspose, Cos, CumSum,
          DepthToSpace, Div, Elu, Exp, Expand, Flatten, Floor, Gather, GatherElements, Gelu, Gemm,
          GlobalAveragePool, GlobalMaxPool, Greater, GridSample, HardSigmoid, HardSwish, Identity,
          InstanceNormalization, LayerNormalization, LeakyRelu, LogSoftmax, LpNormalization,
          MatMul, Max, MaxPool, Min, Mul, Neg, PRelu, Pad, Pow, RMSNormalization, Reciprocal,
          ReduceMax, ReduceMean, ReduceMin, ReduceSum, Relu, Reshape, Resize, Round, Sigmoid, Sign,
          Sin, Slice, Softmax, Softplus, SpaceToDepth, Split, Sqrt, Squeeze, Sub, Tanh, Tile,
          Transpose, Unsqueeze, Where]
    evidence: {level: observed, source: "one graph for each op, at uint8 and at uint16"}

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
      per_tensor: [int8, uint8, int16, uint16]
      per_channel: [int4, int8, int16]
      computed: [uint8, int8, int16]
    evidence: {level: observed, source: "other per-channel weights are refused; a computed uint16 operand is cut to 8 bits"}

  - id: layer-norm-gain
    says: The gain of a layer or RMS norm has one scale, and is uint8 or symmetric int16.
    ops: [LayerNormalization, RMSNormalization]
    weights: {per_tensor: [uint8, int16]}
    evidence: {level: observed, source: "an int8 or asymmetric uint16 gain is left to the CPU"}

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

  - id: shift-before-silu
    says: At 16 bits, an Add of one constant a channel must not feed x * Sigmoid(x).
    ops: [Add]
    hazard: channel-shift-before-silu
    evidence: {level: observed, source: "a [32,1,1] constant on a [1,32,8,8] tensor; a UNet with this form gives 6 dB"}

# From the SDK's manuals, and not run. {model} is the output, and {stem} its path without .onnx.
commands:
  snpe:
    - snpe-onnx-to-dlc -i {model} -o {stem}.dlc --no_simplification --preserve_io layout
    - snpe-dlc-quant --input_dlc {stem}.dlc --output_dlc {stem}_quantized.dlc --override_params --bias_bitwidth 32 --act_bitwidth {bits} --float_fallback --float_bitwidth 16
    - snpe-dlc-graph-prepare --input_dlc {stem}_quantized.dlc --output_dlc {stem}_htp.dlc --htp_socs sm8550
  qairt:
    - qairt-converter -i {model} -o {stem}.dlc --onnx_skip_simplification --target_backend HTP
