"""Plants faults in a QDQ model, and dumps its tensors from ONNX Runtime as a device's tools do."""

import re

import numpy as np
import onnx
from onnx import helper, numpy_helper
from support import run_ort, subcommand

FAULTS = ("scale", "offset", "axis", "clamp", "layout")


def compare(folder, *flags):
    """`qconv compare`. Returns the report and the process."""
    report, process = subcommand(folder, "compare", *flags)
    lines = [line for line in process.stdout.splitlines() if line.startswith("First divergence:")]
    assert len(lines) == process.returncode == (report["first_divergence"] is not None)
    return report, process


def first_of(report):
    return (report["first_divergence"] or {}).get("tensor")


class Device:
    """A copy of a QDQ model, which stands for what a converter made of it."""

    def __init__(self, path):
        self.model = onnx.load(path)
        graph = self.model.graph
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        self.producers = {name: node for node in graph.node for name in node.output}
        outputs = {output.name for output in graph.output}
        # By the name of the tensor: its Q, and the DQs after that.
        self.pairs = {}
        for node in graph.node:
            if node.op_type == "QuantizeLinear" and node.input[0] not in self.constants:
                readers = [other for other in graph.node if node.output[0] in other.input]
                names = [other.output[0] for other in readers if other.output[0] in outputs]
                source = self.producers.get(node.input[0])
                if source is not None and source.op_type == "DequantizeLinear":  # a second grid
                    names.append(readers[0].output[0])
                self.pairs[(*names, node.input[0])[0]] = (node, readers)

    def constant(self, name):
        return numpy_helper.to_array(self.constants[name])

    def set_operand(self, nodes, index, array):
        name = f"planted_{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
        for node in nodes:
            node.input[index] = name

    def tensors(self, inputs):
        """What the readers of each quantized activation get."""
        exposed = onnx.ModelProto.FromString(self.model.SerializeToString())
        shown = {name: readers[0].output[0] for name, (_, readers) in self.pairs.items()}
        del exposed.graph.output[:]
        for name in shown.values():
            exposed.graph.output.add().name = name
        results = run_ort(exposed, inputs)
        return {name: results[after] for name, after in shown.items()}

    def dump(self, folder, samples, tool="snpe", native=False, channel_last=True):
        """SNPE keeps the names, and makes folders of slashes. QNN mangles them."""
        for number, sample in enumerate(samples):
            for name, array in self.tensors(sample).items():
                if native:
                    scale, zero_point = map(self.constant, self.pairs[name][0].input[1:])
                    array = (np.rint(array / scale) + zero_point).astype(zero_point.dtype)
                if channel_last and array.ndim == 4:
                    array = array.transpose(0, 2, 3, 1)
                file = re.sub(r"\W", "_", name) + "_native" * native if tool == "qnn" else name
                path = folder / f"Result_{number}" / f"{file.lstrip('/')}.raw"
                path.parent.mkdir(parents=True, exist_ok=True)
                array.tofile(path)
        return folder

    def weight_of(self, name):
        """The DQ of the op's weight, if its scales would fit its second axis too."""
        producer = self.producers.get(self.pairs[name][0].input[0])
        if producer is None or producer.op_type not in ("Conv", "Gemm", "MatMul"):
            return None
        weight = self.producers[producer.input[1]]
        if weight.input[0] not in self.constants:
            return None
        shape = self.constant(weight.input[0]).shape
        return weight if shape[0] == shape[1] == self.constant(weight.input[1]).size > 1 else None

    def plant(self, fault, name, sound, random):
        """`sound` holds the tensor's right numbers. Says whether the fault fits the tensor."""
        quantize, readers = self.pairs[name]
        scale, zero_point = map(self.constant, quantize.input[1:])
        codes = np.iinfo(zero_point.dtype)
        if quantize.input[0] not in self.producers or len(np.unique(sound)) < 8:
            return False
        if fault == "scale":  # another grid, or only another reading of the codes
            nodes = [quantize, *readers] if random.random() < 0.5 else readers
            self.set_operand(nodes, 1, np.float32(scale * random.choice([0.5, 0.9, 1.1, 2, 3])))
        elif fault == "offset":
            shift = random.choice([2, 5, 20, 100]) * (1 if zero_point < codes.max / 2 else -1)
            self.set_operand(readers, 2, (int(zero_point) + shift).astype(zero_point.dtype))
        elif fault == "axis":
            if (weight := self.weight_of(name)) is None:
                return False
            (axis,) = (field for field in weight.attribute if field.name == "axis")
            axis.i = 1 - axis.i % 2
        elif fault == "clamp":  # the grid stood for a Relu
            if zero_point != 0 or not sound.min() == 0 < sound.max():
                return False
            self.set_operand([quantize, *readers], 1, np.float32(2 * scale))
            self.set_operand([quantize, *readers], 2, zero_point.dtype.type(codes.max // 2))
        else:
            if sound.ndim != 4 or sound.shape[1] == 1 or sound[0, 0].size == 1:
                return False
            self.swap_layout(quantize, sound.shape)
        return True

    def swap_layout(self, quantize, shape):
        source = quantize.input[0]
        swap = helper.make_node("Transpose", [source], ["planted_last"], perm=[0, 2, 3, 1])
        back = helper.make_node("Reshape", ["planted_last", ""], ["planted_back"])
        self.set_operand([back], 1, np.array(shape, np.int64))
        quantize.input[0] = "planted_back"
        self.model.graph.node.extend([swap, back])  # ONNX Runtime sorts the nodes


def net_json(device):
    """The activations' grids, as Qualcomm's converter lists them."""
    tensors = {}
    for name, (quantize, _) in device.pairs.items():
        scale, zero_point = map(device.constant, quantize.input[1:])
        bits = 8 * zero_point.itemsize
        numbers = {"bitwidth": bits, "scale": float(scale), "offset": -int(zero_point)}
        tensors[re.sub(r"\W", "_", name)] = {
            "data_type": {8: 0x408, 16: 0x416}[bits],
            "quant_params": {"definition": 1, "encoding": 0, "scale_offset": numbers},
        }
    return {"model.cpp": "net.cpp", "graph": {"tensors": tensors, "nodes": {}}}


def with_fault(path, fault, sample, seed):
    """A device with the fault at a random tensor whose numbers it changes, and that tensor."""
    random = np.random.default_rng(seed)
    device = Device(path)
    sound = device.tensors(sample)
    for name in random.permutation(list(sound)):
        if device.plant(fault, name, sound[name], random):
            change = np.abs(device.tensors(sample)[name] - sound[name]).max()
            step = device.constant(Device(path).pairs[name][0].input[1])
            if change > (1.5 if fault == "clamp" else 0) * step:
                return device, str(name)
            device = Device(path)
    return None, None
