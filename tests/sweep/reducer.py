"""Cuts a network down to a few ops that still fail in the same way."""

from network import Network, activation_grid, bits_of


def part_of(network, tensors, nodes):
    """What the other nodes computed becomes an input, with the numbers that it had."""
    read = dict.fromkeys(name for node in nodes for name in node.input if name)
    computed = [name for node in nodes for name in node.output]
    constants = {name: network.constants[name] for name in read if name in network.constants}
    inputs = {name: tensors[name] for name in read if name not in computed and name not in constants}
    outputs = [name for name in computed if (name not in read or name in network.outputs) and tensors[name].size]
    grids = {name: grid for name, grid in network.grids.items() if name in read or name in computed}
    widest = max((bits_of(grid) for name, grid in grids.items() if name not in constants), default=8)
    for name in [*inputs, *outputs]:
        if name not in grids and tensors[name].dtype.kind == "f":
            grids[name] = activation_grid(tensors[name].min(initial=0), tensors[name].max(initial=0), widest)
    return Network(nodes, inputs, constants, outputs, grids)


def reduce(network, still_fails):
    tensors = network.simulate()
    at = len(network.nodes) - 1
    while at >= 0 and len(network.nodes) > 1:
        smaller = part_of(network, tensors, network.nodes[:at] + network.nodes[at + 1 :])
        if smaller.inputs and smaller.outputs and still_fails(smaller):
            network = smaller
        at -= 1
    return network
