"""For each observed fact of the HTP, the smallest network that the simulator gets wrong without it."""

import numpy as np
from onnx import TensorProto

from builder import Builder
from network import SAMPLES, activation_grid, channel_grid


class Case(Builder):
    """It draws numbers, and nothing else."""

    def __init__(self, bits):
        super().__init__(seed=1)
        self.bits, self.is_mixed = bits, False

    def chance(self, _probability=0.5):
        return False

    def x(self, *shape, spread=1, positive=False):
        numbers = self.random.normal(size=[SAMPLES, *shape]) * spread
        return self.given((np.abs(numbers) if positive else numbers).astype(np.float32))

    def w(self, *shape, axis=0, bits=8, symmetric=True):
        """With no axis, it has one scale."""
        numbers = self.random.normal(size=shape)
        name = self.constant(numbers)
        whole = activation_grid(numbers.min(), numbers.max(), bits, symmetric)
        self.network.grids[name] = whole if axis is None else channel_grid(numbers, axis, bits)
        return name

    def indices(self, low, high):
        return self.given(self.random.integers(low, high, [SAMPLES, 6]))

    def on(self, name, low, high, symmetric=False):
        self.network.grids[name] = activation_grid(low, high, self.bits, symmetric)
        return name

    def on_grid_of(self, other, name):
        self.network.grids[name] = self.network.grids[other]
        return name

    def move(self, op, x, *parameters, **attributes):
        """On its input's grid."""
        return self.on_grid_of(x, self.op(op, [x, *map(self.ints, parameters)], **attributes))

    def conv(self, x=None, filters=8, kernel=(1, 1), **attributes):
        x = x or self.x(1, 8, 8, 8)
        return self.op(
            "Conv", [x, self.w(filters, self.shape(x)[1] // attributes.get("group", 1), *kernel)], **attributes
        )

    def image(self):
        """Behind a Reshape, so that the target sees the layout that ONNX has."""
        return self.move("Reshape", self.x(1, 512), [1, 8, 8, 8])

    def resize(self, shape, scales, **attributes):
        return self.on_grid_of("x0", self.op("Resize", [self.x(*shape), "", self.constant(scales)], **attributes))

    def norm(self, op, shape, gain, **attributes):
        biases = [] if op == "RMSNormalization" else [self.bias(self.shape(gain))]
        return self.op(op, [self.x(*shape), gain, *biases], **attributes)

    def silu(self, x):
        return self.op("Mul", [x, self.op("Sigmoid", [x])])


def interleaved_halves(n):
    x = n.x(1, 4, 16, 16)
    odd, even = (n.move("Slice", x, [start], [16], [3], [2]) for start in (1, 0))
    halves = [n.move("Unsqueeze", half, [-1]) for half in (n.on(n.op("Neg", [odd]), -3, 4), even)]
    n.move("Reshape", n.on_grid_of(halves[0], n.op("Concat", halves, axis=-1)), [1, 4, 16, 16])


def unrotated_half(n):
    heads = n.move("Reshape", n.op("MatMul", [n.x(1, 32), n.w(32, 64, axis=1)]), [1, 1, 4, 16])
    half = n.move("Reshape", n.move("Slice", heads, [8], [16], [3]), [1, 4, 1, 8])
    rotated = n.on(n.op("Add", [n.x(1, 4, 1, 8), n.x(1, 4, 1, 8)]), -5, 7)
    n.on_grid_of(rotated, n.op("Concat", [rotated, half], axis=-1))


def mostly_negative_gelu(n):
    n.op("Gelu", [n.given(n.random.uniform(-200, 3, [SAMPLES, 1, 8, 16, 16]).astype(np.float32))])


def clipped_conv(n):
    return n.on(n.conv(n.x(1, 8, 8, 8)), -1, 1)


def doubled(n, x):
    return n.on_grid_of(x, n.op("Resize", [x, "", n.constant([1, 1, 2, 2])], mode="nearest"))


def extremum(n, of_itself):
    x = n.x(1, 8, 30, 8)
    first = n.on(n.conv(x, 6, (3, 3)), -8, 8)
    second = first if of_itself else n.on(n.conv(x, 6, (3, 3)), -8, 8)
    larger = n.on_grid_of(first, n.op("Max", [first, second]))
    return n.op("Concat", [n.op("Neg", [first]), n.op("Abs", [larger])], axis=1)


def sliced_transpose(n):
    moved = n.move("Transpose", n.x(1, 8, 32, 36), perm=[0, 1, 3, 2])
    n.move("Transpose", n.op("Relu", [n.move("Slice", moved, [0], [16], [-1])]), perm=[0, 1, 3, 2])
    n.move("Slice", moved, [16], [32], [-1])


def zero_class_token(n):
    x = n.x(1, 196, 192)
    tokens = n.on_grid_of(x, n.op("Concat", [n.constant(np.zeros([1, 1, 192])), x], axis=1))
    placed = n.op("Add", [tokens, n.constant(n.random.normal(size=[1, 197, 192]) / 50)])
    rows = n.op("Gemm", [n.move("Reshape", placed, [197, 192]), n.w(192, 192)], transB=1)
    n.op("Add", [placed, n.move("Reshape", rows, [1, 197, 192])])


def clipped_group_norm(n):
    groups = n.move("Reshape", n.conv(filters=6), [1, 2, -1])
    normal = n.on(n.op("InstanceNormalization", [groups, n.constant([1, 1]), n.constant([0, 0])]), -1, 1)
    scaled = n.op("Mul", [n.move("Reshape", normal, [1, 6, 8, 8]), n.gain([6, 1, 1])])
    n.op("Add", [scaled, n.bias([6, 1, 1])])


def softmax_of_flat_scores(n):
    scores = n.op("MatMul", [n.x(1, 2, 9, 4, spread=0.08), n.x(1, 2, 4, 9, spread=0.08)])
    n.op("MatMul", [n.op("Softmax", [scores]), n.x(1, 2, 9, 4)])


def huge_bias(n):
    x, w = n.x(1, 8, 8, 8, spread=0.1), n.w(8, 1, 3, 3)
    n.op(
        "Conv",
        [x, w, n.constant(np.full(8, 2**30.95 * n.network.grids[x]["y_scale"]) * n.network.grids[w]["y_scale"])],
        group=8,
    )


def near_ties(n):
    """Each code meets the same code of an encoding with slightly finer steps."""
    levels = np.arange(-20, 21) * 0.05
    x = n.on(n.given(np.stack([levels] * SAMPLES).astype(np.float32)), -6.4, 6.35)
    return n.op("Less", [x, n.on(n.constant(levels * 0.9999), -6.4 * 0.9999, 6.35 * 0.9999)])


LINEAR, FIVE = {"mode": "linear"}, (2, 2, 3, 4, 4)


# The width, a function that builds the network, and any other facts whose remedy would hide the fault.
CASES = {
    "activation-types": (16, lambda n: n.on(n.op("LeakyRelu", [n.on(n.x(2, 8), -3, 3, True)]), -3, 3, True)),
    "highest-rank": (8, lambda n: n.move("Transpose", n.x(2, 2, 2, 2, 2, 3), perm=[0, 2, 1, 3, 5, 4])),
    "integer-casts": (8, lambda n: n.op("Neg", [n.op("Cast", [n.indices(0, 2)], to=TensorProto.FLOAT)])),
    "rank-four": (8, lambda n: n.op("Tanh", [n.x(*FIVE)])),
    "dense-rank": (8, lambda n: n.op("MatMul", [n.x(*FIVE), n.w(4, 6, axis=1)]), "channel-weight-rank"),
    "channel-weight-rank": (8, lambda n: n.op("MatMul", [n.x(2, 3, 2, 4, 8), n.w(2, 1, 2, 8, 6, axis=4)])),
    "norm-axis": (8, lambda n: n.norm("LayerNormalization", (2, 4, 8), n.gain([4, 8]), axis=1), "norm-parameters"),
    "euclidean-norm": (8, lambda n: n.op("LpNormalization", [n.x(2, 8)], p=1)),
    "two-operands": (8, lambda n: n.op("Max", [n.x(2, 8), n.x(2, 8), n.x(2, 8)])),
    "flat-max-pool": (8, lambda n: n.move("MaxPool", n.x(*FIVE), kernel_shape=[2, 2, 2])),
    "same-grid": (8, lambda n: n.on(n.op("Transpose", [n.x(4, 8)]), -1, 1)),
    "clip-between-grids": (8, lambda n: n.op("Neg", [n.on(n.op("Transpose", [n.on(n.x(4, 8), 0, 3)]), -9, 9)])),
    "sigmoid-grid": (16, lambda n: n.on(n.op("Sigmoid", [n.x(2, 8)]), 0, 0.6)),
    "tanh-grid": (16, lambda n: n.on(n.op("Tanh", [n.x(2, 8)]), -0.5, 0.5)),
    "linear-weights": (16, lambda n: n.op("MatMul", [n.x(1, 2, 8, 16), n.x(1, 2, 16, 8)])),
    "wide-weights": (16, lambda n: n.op("Conv", [n.x(1, 8, 8, 8), n.w(8, 8, 3, 3, bits=16)])),
    "narrow-weights": (16, lambda n: n.op("Conv", [n.x(1, 8, 8, 8), n.w(8, 8, 3, 3, axis=None, symmetric=False)])),
    "grouped-transpose": (8, lambda n: n.op("ConvTranspose", [n.x(1, 4, 4, 4), n.w(4, 2, 2, 2, axis=1)], group=2)),
    "layer-norm-gain": (8, lambda n: n.norm("LayerNormalization", (2, 8), n.w(8, axis=None))),
    "rms-norm-gain": (8, lambda n: n.norm("RMSNormalization", (2, 8), n.w(8, axis=None))),
    "instance-norm-gain": (16, lambda n: n.norm("InstanceNormalization", (1, 4, 4, 4), n.w(4, axis=None, bits=16))),
    "bias-scale": (16, huge_bias),
    "pad-one-axis": (8, lambda n: n.conv(n.move("Pad", n.image(), [0, 0, 1, 0, 0, 0, 0, 2])), "pad-end-of-rows"),
    "pad-end-of-rows": (16, lambda n: n.conv(n.move("Pad", n.image(), [0, 0, 0, 0, 0, 0, 0, 2]))),
    "gemm-factors": (8, lambda n: n.op("Gemm", [n.x(2, 8), n.w(4, 8)], transB=1, alpha=0.5)),
    "undilated-transpose": (
        8,
        lambda n: n.op("ConvTranspose", [n.x(1, 2, 4, 4), n.w(2, 2, 2, 2, axis=1)], dilations=[2, 2]),
    ),
    "undilated-pool": (8, lambda n: n.move("MaxPool", n.x(1, 2, 6, 6), kernel_shape=[2, 2], dilations=[2, 2])),
    "average-pool-rounding": (
        16,
        lambda n: n.op(
            "AveragePool", [n.x(1, 2, 6, 6)], kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1, count_include_pad=1
        ),
    ),
    "log-range": (16, lambda n: n.op("LogSoftmax", [n.x(2, 2, positive=True)])),
    "hard-sigmoid-range": (16, lambda n: n.on(n.op("HardSigmoid", [n.x(2, 8)]), 0, 0.55), "wrapping-hard-sigmoid"),
    "flat-softmax": (16, softmax_of_flat_scores),
    "softmax-range": (8, lambda n: n.op("Softmax", [n.x(2, 512, spread=0.2)])),
    "nearest-resize": (8, lambda n: n.resize((1, 2, 6, 6), [1, 1, 1.5, 1.5], nearest_mode="floor")),
    "depthwise-symmetric": (
        16,
        lambda n: n.op("Conv", [n.x(1, 4, 8, 8), n.w(4, 1, 1, 1, axis=None, symmetric=False)], group=4),
        "narrow-weights",
    ),
    "depthwise-pads": (8, lambda n: n.conv(n.image(), group=8, pads=[1, 0, 0, 1]), "conv-pads"),
    "fused-silu": (16, lambda n: n.silu(n.conv(n.x(1, 4, 10, 10), filters=4)), "clipped-silu"),
    "fused-group-norm": (16, clipped_group_norm),
    "scaled-softmax-clamp": (
        16,
        lambda n: n.op("Softmax", [n.on(n.op("Mul", [n.x(1, 2, 8, 8, spread=9), n.constant(0.2)]), -1, 1)]),
    ),
    "lone-channel-slopes": (16, lambda n: n.op("PRelu", [n.x(1, 4, 4, 4), n.gain([4, 1, 1])])),
    "concat-clamp": (8, lambda n: n.op("Concat", [n.on(n.op("Add", [n.x(2, 8), n.x(2, 8)]), 0, 4), n.x(2, 8)], axis=1)),
    "fused-clamp": (8, lambda n: n.on(n.op("LeakyRelu", [n.on(n.conv(), -1, 1)]), -1, 9)),
    "clamp-before-slice": (8, lambda n: n.on(n.op("Relu", [n.move("Slice", clipped_conv(n), [1], [5], [2])]), 0, 6)),
    "clamp-before-resize": (8, lambda n: n.on(n.op("LeakyRelu", [doubled(n, clipped_conv(n))]), -6, 6)),
    "clamp-before-shuffle": (
        8,
        lambda n: n.on(
            n.op("Concat", [n.move("SpaceToDepth", clipped_conv(n), blocksize=2), n.x(1, 2, 4, 4)], axis=1), -6, 6
        ),
    ),
    "fused-clip": (8, lambda n: n.on(n.op("Clip", [n.conv(), n.constant(1), n.constant(6)]), 0, 6)),
    "handed-on-input": (8, lambda n: n.move("Slice", n.on(n.x(1, 4, 6, 6), -1, 1), [0], [3], [1])),
    "pad-before-pool": (
        8,
        lambda n: n.op(
            "AveragePool", [n.move("Pad", n.conv(), [0, 0, 1, 1] * 2)], kernel_shape=[3, 3], pads=[0, 0, 1, 1]
        ),
    ),
    "no-empty-tensors": (
        8,
        lambda n: n.op("Concat", [n.x(1, 4, 8), n.move("Slice", "x0", [0], [0], [1]), n.x(1, 4, 8)], axis=1),
    ),
    "resize-axes": (8, lambda n: n.resize((1, 4, 4, 3), [1, 2, 2, 1], **LINEAR)),
    "resize-options": (8, lambda n: n.resize((1, 2, 8, 8), [1, 1, 0.5, 0.5], antialias=1, **LINEAR)),
    "resize-scales": (8, lambda n: n.resize((1, 2, 7, 7), [1, 1, 1.5, 1.5], **LINEAR)),
    "cubic-resize": (
        16,
        lambda n: n.resize((1, 2, 8, 8), [1, 1, 2, 2], mode="cubic", coordinate_transformation_mode="align_corners"),
    ),
    "pool-pads": (
        8,
        lambda n: n.op("AveragePool", [n.x(1, 4, 9, 9, positive=True)], kernel_shape=[3, 3], pads=[2, 2, 0, 0]),
    ),
    "flat-average-pool": (
        16,
        lambda n: n.op("AveragePool", [n.x(1, 4, 4, 6, 6)], kernel_shape=[3] * 3, pads=[1] * 6, count_include_pad=1),
    ),
    "one-output": (8, lambda n: n.op("MaxPool", [n.x(1, 2, 4, 4)], 2, kernel_shape=[2, 2])),
    "forward-sum": (8, lambda n: n.op("CumSum", [n.x(2, 8), n.ints(1)], reverse=1)),
    "narrow-sum-axis": (8, lambda n: n.op("CumSum", [n.x(2, 8), n.ints(0)])),
    "first-extreme": (8, lambda n: n.op("ArgMax", [n.x(2, 8)], axis=1, select_last_index=1)),
    "narrow-comparisons": (8, lambda n: n.op("Where", [n.op("GreaterOrEqual", [n.x(2, 8), n.x(2, 8)]), "x0", "x1"])),
    "compared-grids": (8, near_ties),
    "negative-indices": (8, lambda n: n.op("Gather", [n.x(6, 4), n.indices(-6, 6)])),
    "negative-table-indices": (8, lambda n: n.op("Gather", [n.gain([6, 4]), n.indices(-6, 6)])),
    "whole-base": (8, lambda n: n.op("Pow", [n.constant(2), n.x(2, 8)])),
    "float-exponent": (8, lambda n: n.op("Pow", [n.x(2, 8), n.ints(2)])),
    "odd-power": (16, lambda n: n.op("Pow", [n.x(2, 8), n.constant(3)])),
    "pad-modes": (8, lambda n: n.move("Pad", n.x(1, 2, 4, 4), [0, 0, 1, 1] * 2, mode="wrap")),
    "pad-level": (8, lambda n: n.op("Pad", [n.x(2, 8), n.ints([1, 1] * 2), n.constant(8)])),
    "interleaved-grids": (16, interleaved_halves, "sliced-grids"),
    "stacked-grids": (8, lambda n: n.on(n.op("Concat", [n.x(9, 1, 5, 5), n.x(1, 1, 5, 5, spread=0.5)], axis=0), -2, 2)),
    "sliced-grids": (16, unrotated_half),
    "gelu-tail": (16, mostly_negative_gelu),
    "strided-depthwise-border": (
        16,
        lambda n: n.conv(n.x(1, 32, 56, 56), 32, (5, 5), group=32, strides=[2, 2], pads=[2] * 4),
    ),
    "missing-functions": (8, lambda n: n.op("Erf", [n.x(1, 8, 8, 8)])),
    "shifted-transpose": (
        8,
        lambda n: n.op("Add", [n.op("ConvTranspose", [n.x(1, 4, 5, 5), n.w(4, 6, 2, 2, axis=1)]), n.x(1, 6, 1, 1)]),
    ),
    "signed-byte-casts": (
        8,
        lambda n: n.op(
            "Gather", [n.x(8, 4), n.op("Cast", [n.given(np.ones([SAMPLES, 6], np.int8))], to=TensorProto.INT32)]
        ),
    ),
    "concat-as-pad": (16, zero_class_token),
    "conv-pads": (8, lambda n: n.conv(n.image(), kernel=(3, 3), pads=[3, 0, 0, 3])),
    "strided-dilation": (8, lambda n: n.conv(n.x(1, 8, 16), kernel=[3], group=8, strides=[2], dilations=[2])),
    "deep-conv": (16, lambda n: n.op("Conv", [n.x(1, 8, 4, 8, 8), n.w(8, 8, 3, 3, 3, bits=16)], pads=[1] * 6)),
    "flat-transpose": (8, lambda n: n.op("ConvTranspose", [n.x(*FIVE), n.w(2, 1, 2, 2, 2, axis=None)], group=2)),
    "grouped-transpose-forms": (
        8,
        lambda n: n.op(
            "ConvTranspose",
            [n.x(1, 4, 2, 5), n.w(4, 1, 3, 3, axis=None)],
            group=4,
            strides=[3, 3],
            pads=[1] * 4,
            output_padding=[0, 1],
        ),
    ),
    "output-padding": (
        8,
        lambda n: n.op(
            "ConvTranspose",
            [n.x(1, 8, 4, 4), n.w(8, 8, 2, 2, axis=1), n.bias(8)],
            strides=[2, 2],
            output_padding=[1, 1],
        ),
    ),
    "small-depthwise-codes": (16, lambda n: n.op("Conv", [n.x(1, 8, 8, 8), n.w(8, 1, 3, 3, bits=4)], group=8)),
    "small-transposed-codes": (
        16,
        lambda n: n.op("ConvTranspose", [n.x(1, 8, 4, 4), n.w(8, 8, 2, 2, axis=1, bits=4)], strides=[2, 2]),
    ),
    "norm-parameters": (8, lambda n: n.norm("LayerNormalization", (1, 2, 8), n.gain([1, 1, 8]))),
    "instance-norm-epsilon": (8, lambda n: n.norm("InstanceNormalization", (1, 4, 4, 4), n.gain(4), epsilon=0.0)),
    "grid-sample-modes": (
        8,
        lambda n: n.op("GridSample", [n.x(1, 2, 4, 4), n.x(1, 3, 3, 2, spread=0.5)], mode="cubic"),
    ),
    "clipped-silu": (8, lambda n: n.op("Mul", [n.x(4, 6, 1, 3, positive=True), n.on(n.op("Sigmoid", ["x0"]), 0, 0.7)])),
    "unit-axes": (16, lambda n: n.op("ReduceSum", [n.op("MatMul", [n.x(1, 8, positive=True), n.w(8, 8, axis=1)])])),
    "lone-row": (16, lambda n: n.op("MatMul", [n.x(1, 1), n.w(1, 8, axis=1)])),
    "square-products": (
        16,
        lambda n: n.move("Reshape", n.op("MatMul", [n.x(6, 3, 3), n.w(3, 3, axis=None)]), [2, 1, 3, 3, 3]),
    ),
    "sliced-transpose": (16, sliced_transpose),
    "wrapping-norm": (16, lambda n: n.on(n.op("LpNormalization", [n.x(3, 8)]), -0.4, 0.4)),
    "wrapping-softmax": (16, lambda n: n.on(n.op("Softmax", [n.x(4, 1)]), 0, 0.8)),
    "shared-grid-bounds": (
        8,
        lambda n: n.on_grid_of("x0", n.op("Max", [n.x(1, 4, positive=True), n.constant([[0, 1, 0, 1]])])),
    ),
    "self-extremum": (8, lambda n: extremum(n, of_itself=True)),
    "computed-extremum": (8, lambda n: extremum(n, of_itself=False)),
    "nearest-images": (8, lambda n: n.resize((2, 5, 3), [1, 1, 2], nearest_mode="round_prefer_ceil")),
    "transposed-indices": (8, lambda n: n.op("ArgMax", [n.conv()], axis=1)),
    "deep-indices": (8, lambda n: n.op("ArgMin", [n.x(*FIVE)], axis=1)),
    "wide-reciprocal-range": (
        16,
        lambda n: n.op("Reciprocal", [n.given(n.random.uniform(0.3, 0.6, [SAMPLES, 9]).astype("f"))]),
    ),
    "reciprocal-range": (
        8,
        lambda n: n.op("Reciprocal", [n.given(n.random.uniform(0.3, 0.6, [SAMPLES, 9]).astype("f"))]),
    ),
    "wide-softplus": (16, lambda n: n.op("Softplus", [n.x(2, 8)])),
    "bool-casts": (8, lambda n: (n.op("Neg", [n.x(6)]), n.op("Cast", [n.indices(-9, 9)], to=TensorProto.BOOL))),
    "folded-shift": (
        8,
        lambda n: n.op(
            "Abs", [n.on(n.op("Add", [n.op("Sub", [n.x(1, 8, 8, 8), n.constant(3.5)]), n.constant(3.5)]), -1, 1)]
        ),
    ),
    "unit-range": (16, lambda n: n.op("Elu", [n.x(2, 8, spread=0.03)], alpha=2.0)),
    "narrow-flat-softmax": (8, lambda n: n.op("Softmax", [n.x(32, 3, spread=0.2, positive=True)])),
    "last-window": (8, lambda n: n.move("MaxPool", n.x(1, 20, 3, 4), kernel_shape=[2, 2], strides=[3, 3], ceil_mode=1)),
    "softmax-zero-point": (8, lambda n: n.on(n.op("Softmax", [n.x(4, 8)]), -0.2, 1)),
    "saturating-sum": (16, lambda n: n.on(n.op("CumSum", [n.x(8, 9, 2), n.ints(1)]), -2, 2)),
    "staged-pool": (
        16,
        lambda n: n.op("AveragePool", [n.x(1, 4, 32, 32, positive=True)], kernel_shape=[8, 8], strides=[8, 8]),
    ),
    "gathered-grids": (
        16,
        lambda n: n.on(
            n.op("Concat", [n.move("GatherElements", n.x(5, 5, 2), np.ones([5, 1, 2]), axis=1), n.x(5, 5, 2)], axis=1),
            -1,
            9,
        ),
    ),
    "depthwise-scales": (16, lambda n: n.op("Conv", [n.x(1, 8, 1, 2), n.w(8, 1, 1, 1, axis=None)], group=8)),
    "repeated-input": (8, lambda n: n.on(n.op("Concat", [n.x(1, 9, 9, 5), "x0"], axis=1), -1.5, 1.5)),
    "wrapping-hard-sigmoid": (16, lambda n: n.on(n.op("HardSigmoid", [n.x(4, 8)]), -0.502, 0.502, True)),
    "wide-sparse-windows": (
        16,
        lambda n: n.op("Conv", [n.x(1, 8, 8, 8, positive=True), n.w(6, 8, 3, 3, bits=16)], dilations=[2, 2]),
    ),
    "wide-angles": (8, lambda n: n.op("Cos", [n.x(4, 64, spread=16)])),
    "copied-border": (
        16,
        lambda n: n.on(
            n.op("Pad", [n.on(n.op("Atan", [n.x(1, 2, 3)]), -0.5, 0.5), n.ints([0, 0, 1] * 2)], mode="edge"), -2, 2
        ),
    ),
}

WITHOUT_CASE = {
    # They say what the target or its importer does do, and ask for no remedy.
    *("integer-ops", "signed-activations", "int8-activations", "softmax-activations", "float-unit", "recurrent-ops"),
    *("absorbed-clamp", "fused-bias", "imported-bias", "bias-wraps"),
    # tests/accept/test_lpbq.py has their cases, since a Network has no blocks.
    *("lpbq-weights", "odd-lpbq"),
}
