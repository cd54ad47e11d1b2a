"""Grows a seeded network one op at a time, with encodings that have the quantizers' habits and gaps."""

import numpy as np
from onnx import helper

from network import MOVES, SAMPLES, Network, activation_grid, channel_grid, run_node

MOST_ELEMENTS = 400_000
FUSED_WITH_CLAMPS = {"Add", "Conv", "ConvTranspose", "Gemm"}


class UnfitError(Exception):
    """The form that was drawn does not suit its input."""


def require(holds):
    if not holds:
        raise UnfitError


class Builder:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.network, self.tensors, self.results = Network(), {}, []
        self.bits = self.pick(8, 16)
        self.is_mixed = self.chance(0.2)
        self.is_large = self.chance(0.12)
        self.clipping = 0.15  # the share of ranges that clip, as after training

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def between(self, low, high):
        return int(self.random.integers(low, high + 1))

    def size(self):
        return self.pick(1, 7, 14, 16, 32, 33, 64) if self.is_large else self.pick(1, 2, 3, 4, 4, 5, 6, 8, 9)

    def shape(self, name):
        return list(self.tensors[name].shape[1:])

    def axis(self, name):
        """Counted from either end."""
        rank = len(self.shape(name))
        require(rank > 0)
        return self.between(-rank, rank - 1)

    def name(self, letter):
        return f"{letter}{len(self.tensors)}"

    def calibrate(self, name, may_clip=True):
        array = self.tensors[name]
        share = self.pick(0.5, 0.8) if may_clip and self.chance(self.clipping) else 1
        bits = self.pick(8, 16) if self.is_mixed else self.bits
        low, high = array.min(initial=0) * share, array.max(initial=0) * share
        self.network.grids[name] = activation_grid(low, high, bits, symmetric=self.chance(0.08))

    def given(self, array):
        name = self.name("x")
        self.tensors[name] = self.network.inputs[name] = array
        if array.dtype == np.float32:
            self.calibrate(name)
        return name

    def input(self, shape=None):
        if shape is None:
            shape = [self.size() for _ in range(self.pick(0, 1, 2, 2, 3, 3, 4, 4, 4, 4, 5))]
            shape[:1] = [self.pick(1, 1, 2, size) for size in shape[:1]]
        require(np.prod(shape) <= MOST_ELEMENTS / 4)
        numbers = self.random.normal(size=[SAMPLES, *shape]) * self.pick(1, 1, 1, 3, 3, 0.05, 0.3, 20)
        return self.given((np.abs(numbers) + 0.3 * numbers.std() if self.chance(0.2) else numbers).astype(np.float32))

    def constant(self, numbers, dtype=np.float32):
        name, array = self.name("c"), np.asarray(numbers, dtype)
        self.network.constants[name], self.tensors[name] = array, np.stack([array] * SAMPLES)
        return name

    def ints(self, numbers):
        return self.constant(numbers, np.int64)

    def operand(self, numbers):
        """A constant beside an activation, with or without an entry."""
        name = self.constant(numbers)
        if self.chance():
            self.calibrate(name, may_clip=False)
        return name

    def weight(self, shape, axis):
        numbers = self.random.normal(size=shape) / np.sqrt(np.prod(shape) / shape[axis])
        name, bits = self.constant(numbers), self.pick(4, 8, 8, 8, self.bits)
        whole = activation_grid(numbers.min(), numbers.max(), max(bits, 8), symmetric=self.chance())
        self.network.grids[name] = channel_grid(numbers, axis, bits) if self.chance(0.7) else whole
        return name

    def gain(self, shape):
        numbers = self.random.uniform(self.pick(0.5, -1.5), 1.5, shape)
        name = self.constant(numbers)
        self.network.grids[name] = activation_grid(numbers.min(), numbers.max(), self.pick(8, self.bits), self.chance())
        return name

    def bias(self, shape):
        return self.constant(self.random.normal(size=shape) / 2)

    def partner(self, shape, stretches=True):
        """Another operand: an earlier tensor, a new input or a constant, maybe to be broadcast."""
        if stretches and self.chance():
            shape = [self.pick(1, size) for size in shape[self.between(0, len(shape)) :]]
        earlier = [name for name in self.floats() if self.shape(name) == shape]
        if earlier and self.chance(0.6):
            return self.pick(*earlier)
        return self.input(shape) if self.chance(0.4) else self.operand(self.random.normal(size=shape))

    def floats(self):
        """Those that may be read again: a constant that is, is then shared."""
        grids = self.network.grids
        return [name for name in self.tensors if name in grids and "axis" not in grids[name]]

    def positive(self, x):
        if self.tensors[x].min() > 0.2:
            return x
        return self.op("Add", [self.op("Abs", [x]), self.operand(0.5)])

    def op(self, op, inputs, outputs=1, **attributes):
        """Adds a node, and returns its first output."""
        names = [f"t{len(self.tensors) + i}" for i in range(outputs)]
        node = helper.make_node(op, inputs, names, **attributes)
        require(any(name and name not in self.network.constants for name in inputs))
        try:
            results = run_node(node, self.tensors)
        except Exception as error:  # ONNX Runtime raises many unrelated types
            raise UnfitError from error
        require(all(a[0].size <= MOST_ELEMENTS and np.abs(a * 1).max(initial=0) < 1e4 for a in results.values()))
        self.tensors |= results
        self.network.nodes.append(node)
        for name in (name for name in names if results[name].dtype == np.float32):
            self.calibrate(name)
        return names[0]

    def attempt(self, grow):
        """Keeps what `grow` adds only if all of it fits. Returns its result, or None."""
        network = self.network
        tables = (self.tensors, network.inputs, network.constants, network.grids)
        before, count = set(self.tensors), len(network.nodes)
        try:
            return grow()
        except UnfitError:
            del network.nodes[count:]
            for table in tables:
                for name in set(table) - before:
                    del table[name]
            return None

    def finish(self):
        """What nothing reads is an output, and so are a few others. Then the usual holes are made."""
        network = self.network
        readers = {}
        for node in network.nodes:
            for name in node.input:
                readers.setdefault(name, []).append(node.op_type)
        for node in network.nodes:
            for name in node.output:
                fused = node.op_type in FUSED_WITH_CLAMPS and readers.get(name) in (["Relu"], ["Clip"])
                if self.tensors[name].size and (name not in readers or self.chance(0.05)):
                    network.outputs.append(name)
                elif (fused or node.op_type in MOVES) and self.chance(0.6):
                    network.grids.pop(name, None)
        for name in (set(network.inputs) | set(network.constants)) - set(readers):
            for table in (network.inputs, network.constants, network.grids):
                table.pop(name, None)
        return network
