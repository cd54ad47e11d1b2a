"""What a run takes, and what it may take."""

import math
import subprocess
import sys
from typing import NamedTuple

import onnx

MIB = 2**20
SLACK = 64 * MIB
# A child starts as a copy of its parent, so the parent must be small.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def measure(command, statuses=(0,)):
    watched = subprocess.run([sys.executable, "-S", "-c", WATCHER, *command], check=True, capture_output=True)
    status, seconds, kibibytes = watched.stdout.split()
    assert int(status) in statuses, command
    return Usage(float(seconds), 1024 * int(kibibytes))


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
