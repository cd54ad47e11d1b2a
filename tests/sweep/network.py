"""A float network with its encodings and samples, and what ONNX Runtime makes of it."""

import json
from dataclasses import dataclass, field

import numpy as np
import onnx
import onnxruntime as ort
from onnx import helper, numpy_helper

SAMPLES = 3
OPSET = 21

# These round nothing of their own, so a back end has no excuse for an error in them.
MOVES = {"Concat", "DepthToSpace", "Expand", "Flatten", "Gather", "GatherElements", "Identity", "Pad", "Reshape",
         "Slice", "SpaceToDepth", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"}  # fmt: skip


def described(name, array):
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)


def model_of(nodes, inputs, outputs, constants=()):
    graph = helper.make_graph(nodes, "network", inputs, outputs, constants)
    opset = 23 if any(node.op_type == "RMSNormalization" for node in nodes) else OPSET
    return helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)])


def session_of(model):
    """Unoptimised, and with no thread, so that the process can still fork."""
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return ort.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


def run_node(node, tensors):
    """Each tensor has a first axis of samples."""
    names = list(dict.fromkeys(filter(None, node.input)))
    inputs = [described(name, tensors[name][0]) for name in names]
    session = session_of(model_of([node], inputs, [onnx.ValueInfoProto(name=name) for name in node.output]))
    runs = [session.run(None, {name: np.asarray(tensors[name][i]) for name in names}) for i in range(SAMPLES)]
    return dict(zip(node.output, map(np.stack, zip(*runs))))


def activation_grid(low, high, bits, symmetric=False):
    low, high = min(float(low), 0.0), max(float(high), 0.0)
    if symmetric:
        return {"output_dtype": f"int{bits}", "y_scale": max(-low, high, 1e-4) / (2 ** (bits - 1) - 1)}
    scale = max(high - low, 1e-4) / (2**bits - 1)
    return {"output_dtype": f"uint{bits}", "y_scale": scale, "y_zero_point": round(-low / scale)}


def channel_grid(weight, axis, bits):
    largest = np.abs(np.moveaxis(weight, axis, 0)).reshape(weight.shape[axis], -1).max(1)
    scales = np.maximum(largest, 1e-6) / (2 ** (bits - 1) - 1)
    return {"output_dtype": f"int{bits}", "y_scale": scales.tolist(), "axis": axis}


def bits_of(grid):
    return int(grid["output_dtype"].split("int")[1])


def code_range(grid):
    low = 0 if grid["output_dtype"].startswith("u") else -(2 ** (bits_of(grid) - 1))
    return low, low + 2 ** bits_of(grid) - 1


def snap(numbers, grid, extra_steps=0):
    """`numbers` have a first axis of samples."""
    scale, zero = np.float32(grid["y_scale"]), grid.get("y_zero_point", 0)
    if "axis" in grid:
        scale = scale.reshape(-1, *[1] * (numbers.ndim - grid["axis"] - 2))
    codes = np.clip(np.rint(numbers / scale + extra_steps) + zero, *code_range(grid))
    return ((codes - zero) * scale).astype(np.float32)


@dataclass
class Network:
    nodes: list = field(default_factory=list)
    inputs: dict = field(default_factory=dict)  # with a first axis of samples
    constants: dict = field(default_factory=dict)
    outputs: list = field(default_factory=list)
    grids: dict = field(default_factory=dict)  # as in AIMET's format 2.0.0

    def simulate(self, noise=None):
        """Every tensor, as AIMET simulates it. With `noise`, each rounding may be a step off."""
        tensors = {name: np.stack([array] * SAMPLES) for name, array in self.constants.items()} | self.inputs
        tensors |= {name: snap(array, self.grids[name]) for name, array in tensors.items() if name in self.grids}
        for node in self.nodes:
            for name, array in run_node(node, tensors).items():
                steps = noise.uniform(-1, 1, array.shape) if noise and node.op_type not in MOVES else 0
                tensors[name] = snap(array, self.grids[name], steps) if name in self.grids else array
        return tensors

    def model(self, tensors):
        ends = [[described(name, tensors[name][0]) for name in names] for names in (self.inputs, self.outputs)]
        return model_of(self.nodes, *ends, list(map(numpy_helper.from_array, self.constants.values(), self.constants)))

    def save(self, folder, tensors):
        onnx.save(self.model(tensors), folder / "model.onnx")
        entries = [{"name": name, **grid} for name, grid in self.grids.items()]
        (folder / "model.encodings").write_text(json.dumps({"version": "2.0.0", "encodings": entries}))
        np.savez(folder / "inputs.npz", **self.inputs)

    def describe(self, tensors):
        """One line, for a person."""

        def tensor(name):
            if not name:
                return ""
            array, grid = tensors[name][0], self.grids.get(name)
            small = name in self.constants and array.size <= (3 if array.dtype == np.float32 else 10)
            text = str(np.round(array.astype(float), 2).tolist()) if small else f"{name}{list(array.shape)}"
            if array.dtype != np.float32 and not small:
                text += f"<{array.dtype}>"
            if grid and "axis" not in grid:
                low, high = ((code - grid.get("y_zero_point", 0)) * grid["y_scale"] for code in code_range(grid))
                text += f"<{grid['output_dtype']}:{low:.3g}..{high:.3g}>"
            elif grid:
                text += f"<{grid['output_dtype']}/channel>"
            return text.replace(" ", "").replace(".0,", ",").replace(".0]", "]")

        def call(node):
            attributes = ",".join(f"{a.name}={helper.get_attribute_value(a)}" for a in node.attribute)
            operands = ",".join(name if name in computed else tensor(name) for name in node.input)
            return f"{','.join(map(tensor, node.output))}={node.op_type}{{{attributes.replace(' ', '')}}}({operands})"

        computed = {name for node in self.nodes for name in node.output}
        return "  ".join(map(call, self.nodes)).replace("{}", "") + f"  -> {','.join(self.outputs)}"
