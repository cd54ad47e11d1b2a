"""Seeded networks, with encodings that have AIMET's gaps."""

from functools import partial

import numpy as np
import onnx
from onnx import helper, numpy_helper
from support import all_tensors, grid, weight_grid


class Network:
    """Grows one block at a time. Each block takes an NCHW tensor and returns another."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.bits = int(self.random.choice([8, 16]))
        self.nodes, self.constants, self.grids, self.bare = [], {}, {}, set()
        self.unclipped = set()  # inside a pattern, where a range that clips would be lost
        self.shapes = {"x": (1, 4, 8, 8)}
        blocks = [getattr(self, name) for name in dir(self) if name.startswith("block_")]
        last = self.conv("x")
        for _ in range(self.random.integers(2, 7)):
            last = self.pick(blocks)(last)
        self.model = self.finish(self.head(last) if self.chance() else last)
        self.inputs = {"x": self.random.normal(size=self.shapes["x"]).astype(np.float32)}
        self.calibrate()

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def constant(self, numbers, dtype=np.float32):
        name = f"c{len(self.constants)}"
        self.constants[name] = np.asarray(numbers, dtype)
        return name

    def ints(self, *numbers):
        return self.constant(numbers, np.int64)

    def weight(self, shape, axis, symmetric=False):
        numbers = self.random.normal(size=shape) / np.sqrt(np.prod(shape) / shape[axis])
        name = self.constant(numbers)
        per_channel = self.chance(0.75) or symmetric
        whole = grid(numbers.min(), numbers.max())
        self.grids[name] = weight_grid(numbers, axis) if per_channel else whole
        return name

    def vector(self, size, low=-0.5, high=0.5):
        return self.constant(self.random.uniform(low, high, size))

    def op(self, op, inputs, shape=None, bare=False, **attributes):
        name = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], **attributes))
        self.shapes[name] = shape or next(self.shapes[i] for i in inputs if i in self.shapes)
        if bare:
            self.bare.add(name)
        return name

    def move(self, op, inputs, shape=None, **attributes):
        return self.op(op, inputs, shape, bare=self.chance(0.7), **attributes)

    def conv(self, x, bare=False, filters=None):
        _, channels, height, width = self.shapes[x]
        groups = self.pick([1, 1, channels]) if filters is None else 1
        filters = filters or (channels if groups > 1 else self.pick([4, 6, 8]))
        size = self.pick([1, 3])
        inputs = [x, self.weight((filters, channels // groups, size, size), 0, groups > 1)]
        inputs += [self.vector(filters)] if self.chance(0.8) else []
        shape = (1, filters, height, width)
        return self.op("Conv", inputs, shape, bare, group=groups, pads=[size // 2] * 4)

    def activation(self, x):
        op = self.pick(["Relu", "Clip", "LeakyRelu", "PRelu", "HardSwish"])
        if op == "Clip":
            return self.op(op, [x, self.constant(self.pick([0, -1])), self.constant(1.5)])
        if op == "PRelu":
            slopes = self.random.uniform(0.1, 0.4, (self.shapes[x][1], 1, 1))
            return self.op(op, [x, self.constant(slopes)])
        return self.op(op, [x], **({"alpha": 0.2} if op == "LeakyRelu" else {}))

    def norm(self, x, bare=False):
        channels = self.shapes[x][1]
        gains = self.random.uniform(0.5, 1.5, channels) * self.random.choice([1, 1, -1], channels)
        rest = [self.vector(channels), self.vector(channels), self.vector(channels, 0.5, 2)]
        return self.op("BatchNormalization", [x, self.constant(gains), *rest], bare=bare)

    def block_conv_activation(self, x):
        return self.activation(self.conv(x, bare=self.chance(0.8)))

    def block_conv_norm(self, x):
        fused = self.chance()
        normed = self.norm(self.conv(x, bare=self.chance(0.7)), bare=fused)
        return self.activation(normed) if fused else normed

    def block_conv_transpose(self, x):
        _, channels, height, width = self.shapes[x]
        inputs = [x, self.weight((channels, 4, 2, 2), 1), self.vector(4)]
        return self.op("ConvTranspose", inputs, (1, 4, height + 1, width + 1))

    def block_residual(self, x):
        branch = self.conv(x, filters=self.shapes[x][1])
        return self.op(
            "Relu", [self.op(self.pick(["Add", "Sub"]), [x, branch], bare=self.chance())]
        )

    def block_gate(self, x):
        pooled = self.op("GlobalAveragePool", [x], (*self.shapes[x][:2], 1, 1))
        gate = self.conv(pooled, filters=self.shapes[x][1])
        return self.op("Mul", [x, self.op(self.pick(["Sigmoid", "HardSigmoid", "Tanh"]), [gate])])

    def block_hardswish(self, x):
        return self.op("Mul", [self.op("HardSigmoid", [x], bare=self.chance(), alpha=1 / 6), x])

    def block_concat(self, x):
        _, channels, height, width = self.shapes[x]
        bounds = [self.ints(0), self.ints(2), self.ints(1)]
        kept = self.move("Slice", [x, *bounds], (1, 2, height, width))
        other = self.conv(x, filters=channels)
        return self.move("Concat", [kept, other], (1, channels + 2, height, width), axis=1)

    def block_shuffle(self, x):
        _, channels, height, width = shape = self.shapes[x]
        apart = self.move("Reshape", [x, self.ints(1, 2, channels // 2, height, width)])
        swapped = self.move("Transpose", [apart], perm=[0, 2, 1, 3, 4])
        return self.move("Reshape", [swapped, self.ints(*shape)], shape)

    def block_pool(self, x):
        op = self.pick(["MaxPool", "AveragePool"])
        _, channels, height, width = self.shapes[x]
        if min(height, width) < 6 or self.chance():
            return self.move(op, [x], kernel_shape=[3, 3], pads=[1] * 4)
        shape = (1, channels, height // 2, width // 2)
        return self.move(op, [x], shape, kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1)

    def block_resize(self, x):
        _, channels, height, width = self.shapes[x]
        nearest = {
            "coordinate_transformation_mode": self.pick(["asymmetric", "half_pixel"]),
            "nearest_mode": self.pick(["floor", "ceil", "round_prefer_floor"]),
        }
        inputs = [x, "", "", self.ints(1, channels, height + 2, width)]
        shape = (1, channels, height + 2, width)
        return self.move("Resize", inputs, shape, **self.pick([nearest, {"mode": "linear"}]))

    def block_pad(self, x):
        _, channels, height, width = self.shapes[x]
        inputs = [x, self.ints(0, 0, 1, 0, 0, 0, 0, 1)]
        inputs += [self.constant(self.pick([0, 0.3]))] if self.chance() else []
        mode = self.pick(["constant", "constant", "edge"])
        padded = self.move("Pad", inputs, (1, channels, height + 1, width + 1), mode=mode)
        return self.conv(padded) if self.chance() else padded

    def block_many_inputs(self, x):
        branches = [self.conv(x, filters=self.shapes[x][1]) for _ in range(2)]
        return self.op(self.pick(["Sum", "Mean", "Max"]), [x, *branches])

    def block_no_op(self, x):
        return self.move(self.pick(["Identity", "Dropout"]), [x])

    def block_scale(self, x):
        numbers = self.random.uniform(0.5, 1.5, self.pick([(), (self.shapes[x][1], 1, 1)]))
        name = self.constant(numbers)
        if self.chance():
            self.grids[name] = grid(0, numbers.max(), self.bits)
        source = self.conv(x, bare=True, filters=self.shapes[x][1]) if self.chance(0.3) else x
        return self.op(self.pick(["Add", "Sub", "Mul", "Div"]), [source, name])

    def gains(self, *shape):
        numbers = self.random.uniform(0.5, 1.5, shape)
        name = self.constant(numbers)
        self.grids[name] = grid(0, numbers.max())
        return name

    def block_silu(self, x):
        return self.op("Mul", [x, self.op("Sigmoid", [x], bare=self.chance())])

    def block_spelled_norm(self, x):
        """LayerNorm or RMSNorm, over the channels or over the last axis."""
        axis = self.pick([1, 3])
        inner = partial(self.op, bare=True)
        if self.chance():
            x = inner("Sub", [x, inner("ReduceMean", [x, self.ints(axis)])])
        squared = inner(*self.pick([("Mul", [x, x]), ("Pow", [x, self.constant(2)])]))
        padded = inner("Add", [inner("ReduceMean", [squared, self.ints(axis)]), self.constant(0.1)])
        normal = inner("Div", [x, inner("Sqrt", [padded])])
        return self.op("Mul", [self.gains(self.shapes[x][axis], *[1] * (3 - axis)), normal])

    def block_group_norm(self, x):
        channels = self.shapes[x][1]
        inputs = [x, self.gains(channels), self.vector(channels)]
        return self.op("GroupNormalization", inputs, num_groups=2, epsilon=0.1)

    def block_gelu(self, x):
        inner = partial(self.op, bare=self.chance())
        erf = inner("Erf", [inner("Div", [x, self.constant(np.sqrt(2))])])
        doubled = inner("Mul", [x, inner("Add", [erf, self.constant(1)])])
        self.unclipped.update(node.output[0] for node in self.nodes[-4:])
        return self.op("Mul", [doubled, self.constant(0.5)])

    def block_six_axes(self, x):
        _, channels, height, width = shape = self.shapes[x]
        apart = self.move("Reshape", [x, self.ints(2, channels // 2, 1, height, 1, width)])
        moved = self.move("Transpose", [apart], perm=self.random.permutation(6).tolist())
        moved = self.op(self.pick(["Abs", "Neg"]), [moved]) if self.chance() else moved
        return self.move("Reshape", [moved, self.ints(*shape)], shape)

    def block_attention(self, x):
        scores = self.op("Einsum", [x, x], equation="nchw,ncgw->nhg")
        scaled = self.op("Mul", [scores, self.constant(0.02)])
        weights = self.op("Softmax", [scaled])
        return self.op("Einsum", [weights, x], self.shapes[x], equation="nhg,ncgw->nchw")

    def block_flat_concat(self, x):
        _, channels, height, width = self.shapes[x]
        branches = [self.activation(self.conv(x, True, 4)), x]
        flat = [
            self.move("Reshape", [branch, self.ints(1, -1, height * width)]) for branch in branches
        ]
        shape = (1, channels + 4, height, width)
        return self.move("Reshape", [self.op("Concat", flat, axis=1), self.ints(*shape)], shape)

    def head(self, x):
        _, channels, height, width = self.shapes[x]
        rows = self.move("Reshape", [x, self.ints(1, channels, -1)])
        product = self.op(
            "MatMul", [rows, self.weight((height * width, 5), 1)], bare=self.chance(0.8)
        )
        return self.op("Add", [product, self.vector(5)], (1, channels, 5))

    def finish(self, last):
        self.bare.discard(last)
        ends = [
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, self.shapes[name])]
            for name in ("x", last)
        ]
        initializers = [numpy_helper.from_array(a, name) for name, a in self.constants.items()]
        graph = helper.make_graph(self.nodes, "random", *ends, initializers)
        return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])

    def calibrate(self):
        for name, numbers in all_tensors(self.model, self.inputs).items():
            if name not in self.bare:
                share = 0.7 if self.chance(0.15) else 1  # as after training, some ranges clip
                share = 1 if name in self.unclipped else share
                bits = 16 if self.chance(0.1) else self.bits  # some 8-bit models are mixed
                self.grids[name] = grid(numbers.min() * share, numbers.max() * share, bits)

    def plain_qdq(self):
        """The simulation, as a model: a Q/DQ pair wherever there is an entry, and no more."""
        model = onnx.ModelProto.FromString(self.model.SerializeToString())
        graph, output = model.graph, model.graph.output[0]
        for node in graph.node:
            node.input[:] = [f"{i}_dq" if i in self.grids else i for i in node.input]
        for name, entry in self.grids.items():
            scale = np.asarray(entry["y_scale"], np.float32)
            zero = np.full(scale.shape, entry.get("y_zero_point", 0), entry["output_dtype"])
            parameters = [f"{name}_scale", f"{name}_zero"]
            graph.initializer.extend(map(numpy_helper.from_array, (scale, zero), parameters))
            for op, source, result in (("Q", name, "_q"), ("Deq", f"{name}_q", "_dq")):
                node = helper.make_node(
                    f"{op}uantizeLinear", [source, *parameters], [name + result]
                )
                node.attribute.append(helper.make_attribute("axis", entry.get("axis", 1)))
                graph.node.append(node)
        output.name += "_dq"
        return model
