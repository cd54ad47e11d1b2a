"""For each op of the profile, a function that adds it to a network in a form drawn at random.

It gets the builder and a float tensor, and returns another.
"""

from functools import partial

import numpy as np
from onnx import TensorProto

from builder import require
from network import SAMPLES

FORMS = {}
MOST_PRODUCTS = 2e8  # more would take the simulator so long that it passed for a hang


def form_of(*ops):
    def register(function):
        FORMS.update({op: partial(function, op) for op in ops})
        return function

    return register


def spatial_sizes(net, x):
    require(len(net.shape(x)) >= 3)
    return net.shape(x)[2:]


@form_of("Abs", "Atan", "Ceil", "Cos", "Exp", "Floor", "HardSwish", "Identity", "Neg", "Relu", "Round", "Sigmoid")
@form_of("Sign", "Sin", "Softplus", "Tanh", "GlobalAveragePool", "GlobalMaxPool")
def plain(op, net, x):
    return net.op(op, [x])


@form_of("Log", "Reciprocal", "Sqrt")
def of_positive(op, net, x):
    return net.op(op, [net.positive(x)])


@form_of("Elu", "LeakyRelu")
def with_alpha(op, net, x):
    return net.op(op, [x], alpha=net.pick(None, 0.001, 0.1, 0.5, *[0.0, 2.0] * (op == "Elu")))


@form_of("HardSigmoid")
def hard_sigmoid(op, net, x):
    return net.op(op, [x], alpha=net.pick(None, 1 / 6, 0.05, 0.5, 2.0), beta=net.pick(None, None, 0.0, 0.3, 1.0))


@form_of("Gelu")
def gelu(op, net, x):
    return net.op(op, [x], approximate=net.pick("none", "tanh"))


@form_of("Clip")
def clip(op, net, x):
    low, high = net.pick((0, 6), (-1, 1), (0.5, 2), (0, 1), (None, 0.5), (-0.5, None), (0, None), (-2, -0.3))
    return net.op(op, [x, *("" if bound is None else net.constant(bound) for bound in (low, high))])


@form_of("PRelu")
def prelu(op, net, x):
    shape = net.shape(x)
    slopes = net.pick([1], shape[-1:], shape[1:2] + [1] * (len(shape) - 2), shape[1:])
    require(len(slopes) <= len(shape))
    return net.op(op, [x, net.operand(net.random.uniform(net.pick(0.05, -0.5), 0.6, slopes))])


@form_of("Add", "Max", "Min", "Mul", "Sub")
def binary(op, net, x):
    return net.op(op, [x, net.partner(net.shape(x))][:: net.pick(1, 1, -1)])


@form_of("SiLU")
def silu(_, net, x):
    return net.op("Mul", [x, net.op("Sigmoid", [x])][:: net.pick(1, -1)])


@form_of("Div")
def quotient(op, net, x):
    other = net.partner(net.shape(x))
    if net.chance(0.3):
        return net.op(op, [other, net.positive(x)])
    if other in net.network.constants:
        return net.op(op, [x, net.operand(net.random.uniform(0.5, 3, net.shape(other)) * net.pick(1, 1, -1))])
    return net.op(op, [x, net.positive(other)])


@form_of("Pow")
def power(op, net, x):
    if net.chance(0.1):
        return net.op(op, [net.positive(x), net.input(net.shape(x))])
    if net.chance(0.25):
        return net.op(op, [net.operand(net.random.uniform(1.1, 2, net.pick([], net.shape(x)[-1:]))), x])
    exponent = net.pick(2, 2, 3, 4, 1, 0.5, 1.5, -1, -0.5, -2)
    if exponent in (2, 3, 4):
        return net.op(op, [x, net.pick(net.constant, net.constant, net.ints)(exponent)])
    return net.op(op, [net.positive(x), net.constant(net.pick(exponent, [exponent]))])


def condition(net, x, op=None):
    return net.op(op or net.pick("Greater", "Less"), [x, net.partner(net.shape(x))])


def chosen_by(net, mask, x):
    return net.op("Where", [mask, *[x, net.partner(net.shape(x))][:: net.pick(1, -1)]])


@form_of("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual")
def comparison(op, net, x):
    mask = condition(net, x, op)
    return net.op("Cast", [mask], to=TensorProto.FLOAT) if net.chance(0.3) else chosen_by(net, mask, x)


@form_of("And", "Not", "Or", "Xor")
def logic(op, net, x):
    return chosen_by(net, net.op(op, [condition(net, x) for _ in range(1 if op == "Not" else 2)]), x)


@form_of("Where")
def where(_, net, x):
    shape = [net.pick(1, size, size) for size in net.shape(x)]
    mask = net.random.random([SAMPLES, *shape]) < 0.5
    return chosen_by(net, net.given(mask) if net.chance() else net.constant(mask[0], bool), x)


@form_of("LogSoftmax", "LpNormalization", "Softmax")
def along_axis(op, net, x):
    return net.op(op, [x], axis=net.pick(-1, net.axis(x)))


@form_of("ArgMax", "ArgMin")
def position(op, net, x):
    net.op(op, [x], axis=net.axis(x), keepdims=net.pick(0, 1), select_last_index=net.pick(0, 0, 1))
    return x


@form_of("ReduceMax", "ReduceMean", "ReduceMin", "ReduceSum")
def reduction(op, net, x):
    axes = {net.axis(x) % len(net.shape(x)) for _ in range(net.pick(0, 1, 1, 1, 2, 3))}
    return net.op(op, [x, net.ints(sorted(axes))] if axes else [x], keepdims=net.pick(0, 1))


@form_of("CumSum")
def running_sum(op, net, x):
    return net.op(op, [x, net.ints(net.axis(x))], exclusive=net.pick(0, 0, 1), reverse=net.pick(0, 0, 1))


@form_of("InstanceNormalization")
def instance_norm(op, net, x):
    require(np.prod(spatial_sizes(net, x)) > 3)
    return net.op(op, [x, net.gain(net.shape(x)[1]), net.bias(net.shape(x)[1])], epsilon=net.pick(None, 1e-3, 0.1))


@form_of("LayerNormalization", "RMSNormalization")
def layer_norm(op, net, x):
    axis = net.pick(-1, -1, net.axis(x))
    shape = net.shape(x)[axis:]
    require(np.prod(shape) > 3)
    shape = [1] * net.pick(0, 0, 0, len(net.shape(x)) - len(shape)) + shape
    biases = [net.bias(shape)] if op == "LayerNormalization" and net.chance(0.8) else []
    return net.op(op, [x, net.gain(shape), *biases], axis=axis, epsilon=net.pick(None, 1e-3, 1e-12, 0.1))


def window(net, x, dilates):
    rank = len(spatial_sizes(net, x))

    def each(*options):
        return [net.pick(*options)] * rank if net.chance(0.7) else [net.pick(*options) for _ in range(rank)]

    kernel, dilations = each(1, 2, 3, 3, 5), each(1, 1, 1, 2) if dilates else [1] * rank
    attributes = {"kernel_shape": kernel, "strides": each(1, 1, 2, 2, 3), "dilations": dilations}
    if net.is_large and rank < 3 and net.chance(0.4):  # as in a stem, or in the patches of a transformer
        kernel, stride = net.pick((7, 1), (7, 2), (4, 4), (11, 4), (14, 14), (16, 16), (32, 32))
        return {
            "kernel_shape": [kernel] * rank,
            "strides": [stride] * rank,
            "dilations": [1] * rank,
            "pads": [kernel // 2 * (kernel % 2)] * 2 * rank,
        }
    if net.chance(0.1) and max(dilations) == 1:
        return {**attributes, "auto_pad": net.pick("SAME_UPPER", "SAME_LOWER", "VALID")}
    uneven = [net.between(0, size - 1 + net.chance(0.1)) for size in kernel * 2]
    return {**attributes, "pads": net.pick([0] * 2 * rank, *[[size // 2 for size in kernel * 2]] * 2, uneven)}


def filled(net, y):
    require(net.tensors[y].size > 0)
    return y


@form_of("Conv", "ConvTranspose")
def convolution(op, net, x):
    attributes, channels = window(net, x, dilates=True), net.shape(x)[1]
    groups = net.pick(1, 1, 1, channels, 2 - channels % 2)
    filters = net.pick(1, 1, 2) if groups == channels > 1 else net.size()
    shape = [filters * groups, channels // groups] if op == "Conv" else [channels, filters]
    require(np.prod(net.shape(x)) * filters * np.prod(attributes["kernel_shape"]) < MOST_PRODUCTS)
    inputs = [x, net.weight(shape + attributes["kernel_shape"], int(op != "Conv"))]
    inputs += [net.bias(filters * groups)] if net.chance(0.7) else []
    if op != "Conv" and "pads" in attributes and net.chance(0.4):
        attributes["output_padding"] = [net.between(0, stride - 1) for stride in attributes["strides"]]
    require(op == "Conv" or "auto_pad" not in attributes)
    return filled(net, net.op(op, inputs, group=groups, **attributes))


@form_of("AveragePool", "MaxPool")
def pool(op, net, x):
    attributes = window(net, x, dilates=net.chance(0.3))
    attributes["ceil_mode"] = int("pads" in attributes and net.chance(0.25))
    if op == "AveragePool":
        attributes["count_include_pad"] = net.pick(0, 1)
    require(max(attributes["dilations"]) == 1 or min(attributes["kernel_shape"]) > 1)  # or ONNX Runtime gives NaN
    # ONNX Runtime takes a window that is larger than its input, and ONNX does not.
    reaches = zip(attributes["kernel_shape"], attributes["dilations"], attributes["strides"], net.shape(x)[2:])
    require(all((size - 1) * dilation < room and stride <= size + 1 for size, dilation, stride, room in reaches))
    return filled(net, net.op(op, [x], **attributes))


@form_of("Gemm")
def gemm(op, net, x):
    require(len(net.shape(x)) == 2)
    turns_first, turns_second, columns = int(net.chance(0.15)), net.pick(0, 1), net.size()
    shape = [net.shape(x)[1 - turns_first], columns][:: -1 if turns_second else 1]
    inputs = [x, net.weight(shape, 1 - turns_second) if net.chance(0.85) else net.input(shape)]
    inputs += [net.bias(net.pick([columns], [columns], [1, columns], []))] if net.chance(0.7) else []
    return net.op(op, inputs, transA=turns_first, transB=turns_second, alpha=net.pick(None, None, None, 0.5))


@form_of("MatMul")
def product(op, net, x):
    shape = net.shape(x)
    require(shape)
    batch = net.pick([], [], shape[:-2], [net.pick(1, size) for size in shape[:-2]])
    if len(shape) > 1 and net.chance(0.15):
        return net.op(op, [net.gain([*batch, net.size(), shape[-2]]), x])
    other = shape[-1:] if net.chance(0.1) else [*batch, shape[-1], net.size()]
    if net.chance(0.35):
        computed = [name for name in net.floats() if net.shape(name) == other and name not in net.network.constants]
        return net.op(op, [x, net.pick(*computed) if computed and net.chance() else net.input(other)])
    return net.op(op, [x, net.weight(other, len(other) - 1) if len(other) > 1 else net.gain(other)])


@form_of("Resize")
def resize(op, net, x):
    shape, mode = net.shape(x), net.pick("nearest", "nearest", "linear", "linear", "cubic")
    require(len(shape) > 1)
    factor = partial(net.pick, 2, 2, 0.5, 1.5, 3, 0.7, 1)
    scales = [1] * (len(shape) - 2) + net.pick([factor()] * 2, [factor(), factor()])
    scales = net.pick(scales, scales, [1, 1, *scales[2:]], scales[1:] + scales[:1])
    sizes = [int(size * scale) for size, scale in zip(shape, scales)]
    require(min(sizes) > 0 and sizes != shape)
    mapping = net.pick("half_pixel", "half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel")
    rounding = net.pick("floor", "floor", "ceil", "round_prefer_floor", "round_prefer_ceil")
    extra = {"nearest_mode": rounding} if mode == "nearest" else {"antialias": int(net.chance(0.1))}
    inputs = (
        [x, "", net.constant(scales)] if net.chance() and mapping != "align_corners" else [x, "", "", net.ints(sizes)]
    )
    return net.op(op, inputs, mode=mode, coordinate_transformation_mode=mapping, **extra)


@form_of("GridSample")
def grid_sample(op, net, x):
    rank = len(spatial_sizes(net, x))
    shape = [SAMPLES, net.shape(x)[0], *[net.between(1, 6) for _ in range(rank)], rank]
    points = net.random.uniform(-1.1, 1.1, shape).astype(np.float32)
    modes = {"mode": net.pick("linear", "linear", "nearest"), "padding_mode": net.pick("zeros", "border", "reflection")}
    return net.op(op, [x, net.given(points)], align_corners=net.pick(0, 1), **modes)


@form_of("Pad")
def pad(op, net, x):
    rank = len(net.shape(x))
    require(rank > 0)
    axes = net.pick(range(rank), range(2, rank), [net.axis(x) % rank])
    amounts = [net.pick(0, 1, 1, 2, -1 if net.chance(0.2) else 0) * (i % rank in axes) for i in range(2 * rank)]
    amounts = amounts[:rank] * 2 if net.chance(0.4) else amounts
    mode = net.pick("constant", "constant", "constant", "edge", "reflect", "wrap")
    kept = [size + min(0, amounts[i]) + min(0, amounts[rank + i]) for i, size in enumerate(net.shape(x))]
    require(all(size > (amount if mode != "constant" else 0) and size > 0 for size, amount in zip(kept * 2, amounts)))
    level = [net.constant(net.pick(0, 0.5, -1, 8))] if mode == "constant" and net.chance() else []
    return net.op(op, [x, net.ints(amounts), *level], mode=mode)


@form_of("Reshape")
def reshape(op, net, x):
    left, shape = int(np.prod(net.shape(x))), []
    for _ in range(net.between(0, 4)):
        shape.append(net.pick(*[size for size in range(1, 65) if left % size == 0]))
        left //= shape[-1]
    return net.op(op, [x, net.ints([*shape, net.pick(left, -1)])], allowzero=net.pick(None, None, 1))


@form_of("Flatten")
def flatten(op, net, x):
    return net.op(op, [x], axis=net.axis(x))


@form_of("Squeeze", "Unsqueeze")
def squeeze(op, net, x):
    require(op == "Squeeze" or len(net.shape(x)) < 5)
    return net.op(op, [x, net.ints([net.axis(x) if net.shape(x) else 0])])


@form_of("Transpose")
def transpose(op, net, x):
    rank = len(net.shape(x))
    require(rank > 1)
    usual = [[0, *range(2, rank), 1], [0, rank - 1, *range(1, rank - 1)]]
    return net.op(op, [x], perm=net.pick(*usual, *[net.random.permutation(rank).tolist()] * 2))


@form_of("Expand", "Tile")
def repeat(op, net, x):
    if op == "Tile":
        return net.op(op, [x, net.ints([net.pick(1, 1, 2, 3) for _ in net.shape(x)])])
    shape = [2] * (len(net.shape(x)) < 5 and net.chance(0.3)) + net.shape(x)
    return net.op(op, [x, net.ints([net.pick(1, 3, 4) if size == 1 else size for size in shape])])


@form_of("DepthToSpace", "SpaceToDepth")
def shuffle(op, net, x):
    mode = net.pick("DCR", "CRD") if op == "DepthToSpace" else None
    return net.op(op, [x], blocksize=net.pick(2, 2, 3), mode=mode)


def sliced(net, x, axes, bounds):
    return net.op("Slice", [x, *map(net.ints, (bounds[0], bounds[1], axes, bounds[2]))])


@form_of("Slice")
def part(_, net, x):
    axes = sorted({net.axis(x) % len(net.shape(x)) for _ in range(net.pick(1, 1, 2))})
    rows = []
    for size in (net.shape(x)[axis] for axis in axes):
        step, start = net.pick(1, 1, 1, 2, 3, -1, -2), net.between(-size, size - 1)
        rows.append((start, net.pick(net.between(0, size), 2**31 * step), step))
    return filled(net, sliced(net, x, axes, list(zip(*rows))))


@form_of("Split")
def split(op, net, x):
    axis = net.axis(x)
    size = net.shape(x)[axis]
    require(size > 1)
    if net.chance(0.4):
        parts = net.pick(2, 3)
        return net.op(op, [x], parts, axis=axis, num_outputs=parts)
    first = net.between(1, size - 1)
    return net.op(op, [x, net.ints([first, size - first])], 2, axis=axis)


@form_of("Concat")
def concat(op, net, x):
    axis, parts = net.axis(x), [x]
    for _ in range(net.pick(0, 1, 1, 1, 1, 2, 3)):
        shape = net.shape(x)
        shape[axis] = net.pick(shape[axis], 1, net.size())
        other = net.constant(np.zeros(shape)) if net.chance(0.1) else net.partner(shape, stretches=False)
        parts.insert(net.between(0, len(parts)), other)
    if net.chance(0.05):
        parts.append(sliced(net, x, [axis], [[0], [0], [1]]))
    return net.op(op, parts, axis=axis)


@form_of("Gather", "GatherElements")
def gather(op, net, x):
    axis = net.axis(x)
    size, shape = net.shape(x)[axis], net.shape(x)
    shape[axis] = net.size()
    shape = net.pick([], [net.size()], [net.size()], [2, 3]) if op == "Gather" else shape
    require(op != "Gather" or len(net.shape(x)) + len(shape) <= 6)
    indices = net.random.integers(net.pick(0, 0, -size), size, [SAMPLES, *shape]).astype(net.pick(np.int64, np.int32))
    chosen = net.given(indices) if net.chance(0.3) else net.constant(indices[0], indices.dtype)
    return net.op(op, [x, chosen], axis=axis)


INTEGER_MOVES = [
    "Concat",
    "Expand",
    "Flatten",
    "Gather",
    "GatherElements",
    "Pad",
    "Reshape",
    "Slice",
    "Split",
    "Squeeze",
    "Tile",
    "Transpose",
    "Unsqueeze",
]
INTEGER_PAIRS = ["Add", "Div", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min", "Mul", "Sub"]


@form_of("Integers")
def on_integers(_, net, x):
    """Masks, positions and indices, beside the float tensors."""
    dtype, shape = net.pick(np.int32, np.int64, np.int32, np.int64, bool), net.shape(x)

    def whole(low):
        return net.random.integers(low, 9, [SAMPLES, *shape]).clip(max=1 if dtype is bool else 9).astype(dtype)

    first, op = (
        net.given(whole(-9 * (dtype is not bool))),
        net.pick(
            *INTEGER_MOVES,
            *INTEGER_PAIRS,
            "Abs",
            "Neg",
            "Where",
            "Cast",
            "CumSum",
            "ArgMax",
            "ArgMin",
            "ReduceMax",
            "ReduceMin",
            "ReduceSum",
        ),
    )
    second = net.given(whole(1)) if net.chance() else net.constant(whole(1)[0], dtype)
    if op in INTEGER_PAIRS:
        require(dtype is not bool)
        net.op(op, [first, second])
    elif op == "Concat":
        net.op(op, [first, second], axis=net.axis(first))
    elif op == "Where":
        net.op(op, [net.given(whole(0) % 2 == 0), first, second])
    elif op == "Cast":
        net.op(
            op,
            [first],
            to=TensorProto.INT32
            if dtype is bool
            else net.pick(TensorProto.BOOL, TensorProto.INT64 if dtype is np.int32 else TensorProto.INT32),
        )
    else:
        FORMS[op](net, first)
    return net.op("Neg", [x])


@form_of("GroupNorm")
def group_norm(_, net, x):
    """As PyTorch exports it."""
    shape = net.shape(x)
    require(len(shape) > 2 and np.prod(shape[1:]) > 7 and shape[1] % 2 == 0)
    groups = net.op("Reshape", [x, net.ints([0, 2, -1])])
    normal = net.op("InstanceNormalization", [groups, net.constant([1, 1]), net.constant([0, 0])])
    per_channel = shape[1:2] + [1] * (len(shape) - 2)
    scaled = net.op("Mul", [net.op("Reshape", [normal, net.ints(shape)]), net.gain(per_channel)])
    return net.op("Add", [scaled, net.bias(per_channel)]) if net.chance() else scaled
