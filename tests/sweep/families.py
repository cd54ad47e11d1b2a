"""The kinds of network that the sweep tries. Each is a function of a seed alone."""

from builder import Builder
from op_forms import FORMS

OPS = sorted(FORMS)

# What a back end or an importer may fuse or reorder, as the first of a pair and as the second.
LEADERS = ["Add", "AveragePool", "Clip", "Concat", "Conv", "ConvTranspose", "Div", "Gemm", "InstanceNormalization",
           "LayerNormalization", "MatMul", "MaxPool", "Mul", "Pad", "ReduceMean", "Relu", "Reshape", "Resize",
           "Sigmoid", "Slice", "Split", "Sub", "Transpose"]  # fmt: skip
FOLLOWERS = [*LEADERS, "DepthToSpace", "Gather", "Gelu", "GlobalAveragePool", "HardSwish", "LeakyRelu", "Max", "Min",
             "Neg", "PRelu", "SiLU", "Softmax", "Tanh"]  # fmt: skip


def chain(net, ops):
    def grow():
        x = net.input()
        for op in ops:
            x = FORMS[op](net, x)
        return x

    return net.finish() if any(net.attempt(grow) for _ in range(300)) else None


def one_op(seed, ops=OPS):
    return chain(Builder([1, seed]), [ops[seed % len(ops)]])


def pair(seed, ops=FOLLOWERS):
    net = Builder([2, seed])
    net.clipping = 0.5
    return chain(net, [LEADERS[seed % len(LEADERS)], ops[seed // len(LEADERS) % len(ops)]])


def graph(seed, ops=OPS):
    net = Builder([3, seed])
    reached = []
    while not reached:
        reached = list(filter(None, [net.attempt(net.input)]))
    for _ in range(net.between(3, 9)):
        op = net.pick(*net.pick(ops, FOLLOWERS))
        x = reached[-1] if net.chance(0.8) else net.pick(*reached)
        tries = (net.attempt(lambda op=op, x=x: FORMS[op](net, x)) for _ in range(4))
        reached += filter(None, [next(filter(None, tries), None)])
    return net.finish() if net.network.nodes else None


FAMILIES = {"ops": one_op, "pairs": pair, "graphs": graph}
