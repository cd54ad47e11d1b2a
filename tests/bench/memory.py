"""What a run takes, and what it may take."""

import math
import subprocess
import sys

import onnx

SLACK = 64 * 2**20
# A child starts as a copy of its parent, so the parent must be small.
WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_bytes(command):
    watched = subprocess.run([sys.executable, "-S", "-c", WATCHER, *command], check=True, capture_output=True)
    return 1024 * int(watched.stdout)


def allowance(path):
    """Packed weights, at two bytes each, twice the most codes that are live at once, and slack."""
    graph = onnx.shape_inference.infer_shapes(onnx.load(path)).graph
    weights = sum(2 * math.prod(tensor.dims) for tensor in graph.initializer)
    types = {info.name: info.type.tensor_type for info in graph.value_info}
    source = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "DequantizeLinear"}
    last_read = {source.get(name, name): i for i, node in enumerate(graph.node) for name in node.input}
    live, most = {}, 0
    for i, node in enumerate(graph.node):
        if node.op_type == "QuantizeLinear":
            codes = types[node.output[0]]
            width = onnx.helper.tensor_dtype_to_np_dtype(codes.elem_type).itemsize
            live[node.output[0]] = width * math.prod(dim.dim_value for dim in codes.shape.dim)
            most = max(most, sum(live.values()))
            live = {name: size for name, size in live.items() if last_read.get(name, i) > i}
    return weights + 2 * most + SLACK
