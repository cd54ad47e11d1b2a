"""An export of any size, made without holding it: residual perceptrons, W8A16 per channel."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper


def entry(name, bits, scales, offset):
    kind = "PER_CHANNEL" if len(scales) > 1 else "PER_TENSOR"
    fields = {"name": name, "dtype": "INT", "bw": bits, "enc_type": kind, "is_sym": bits == 8}
    return {**fields, "scale": scales, "offset": [offset] * len(scales)}


def activation(name, reach, signed=True):
    return entry(name, 16, [reach * (1 + signed) / 65535], -32768 * signed)


def external_tensor(name, shape, offset):
    tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=shape)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="model.data")
    tensor.external_data.add(key="offset", value=str(offset))
    tensor.external_data.add(key="length", value=str(4 * shape[0] * shape[1]))
    return tensor


def write_large_export(folder, blocks, width, tokens=8):
    """Four nodes and 32 * width^2 bytes a block. Returns qconv's flags."""
    random = np.random.default_rng(1)
    nodes, weights, parameters, activations = [], [], [], [activation("x0", 16)]
    with (folder / "model.data").open("wb") as data:
        for i in range(blocks):
            for name, shape in ((f"in{i}", (width, 4 * width)), (f"out{i}", (4 * width, width))):
                weights.append(external_tensor(name, shape, data.tell()))
                reach = 0.5 / shape[0] ** 0.5
                scales = random.uniform(1, 1.1, shape[1]) * reach / 127
                parameters.append(entry(name, 8, scales.tolist(), -128))
                ((2 * random.random(shape, np.float32) - 1) * np.float32(reach)).tofile(data)
            steps = [
                ("MatMul", [f"x{i}", f"in{i}"], activation(f"wide{i}", 4)),
                ("Relu", [f"wide{i}"], activation(f"active{i}", 4, signed=False)),
                ("MatMul", [f"active{i}", f"out{i}"], activation(f"update{i}", 2)),
                ("Add", [f"x{i}", f"update{i}"], activation(f"x{i + 1}", 16)),
            ]
            for op, inputs, output in steps:
                nodes.append(helper.make_node(op, inputs, [output["name"]], f"to_{output['name']}"))
                activations.append(output)
    first, last = (
        helper.make_tensor_value_info(f"x{i}", TensorProto.FLOAT, [1, tokens, width])
        for i in (0, blocks)
    )
    graph = helper.make_graph(nodes, "large", [first], [last], weights)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "model.onnx")
    sections = {"activation_encodings": activations, "param_encodings": parameters}
    (folder / "model.encodings").write_text(json.dumps({"version": "1.0.0", **sections}, indent=4))
    return ["--in", folder / "model.onnx", "--encodings", folder / "model.encodings"]
