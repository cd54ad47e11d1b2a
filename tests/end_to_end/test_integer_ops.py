"""Each op that an HTP profile lists runs in integers, within a step of ONNX Runtime."""

import numpy as np
import pytest
import yaml
from support import ROOT, all_tensors, convert, grid, model_of, normal, run, run_ort, weight_grid

UNARY = """Abs Atan Ceil Cos Elu Exp Flatten Floor Gelu GlobalAveragePool GlobalMaxPool HardSigmoid
HardSwish Identity LeakyRelu LogSoftmax LpNormalization Neg ReduceMax ReduceMean ReduceMin ReduceSum
Relu Round Sigmoid Sign Sin Softmax Softplus Tanh Transpose"""
# x and z are [1,4,6,6], and p is positive. What gives no float is read by an op that does.
BODIES = {
    **{op: f"y = {op}(x)" for op in UNARY.split()},
    **{op: f"y = {op}(p)" for op in ("Log", "Reciprocal", "Sqrt")},
    **{op: f"y = {op}(x, z)" for op in ("Add", "Sub", "Mul", "Max", "Min", "MatMul")},
    **{
        op: f"c = {op}(x, z) y = Where(c, x, p)"
        for op in ("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual")
    },
    **{
        op: f"a = Less(x, z) b = Less(x, p) c = {op}(a, b) y = Where(c, x, p)"
        for op in ("And", "Or", "Xor")
    },
    **{
        op: f"i = {op}<axis = 1>(x) y = GatherElements<axis = 1>(z, i)"
        for op in ("ArgMax", "ArgMin")
    },
    **{op: f"y = {op}<kernel_shape = [2, 3]>(x)" for op in ("AveragePool", "MaxPool")},
    **{op: f"y = {op}<blocksize = 2>(x)" for op in ("DepthToSpace", "SpaceToDepth")},
    "Cast": "c = Less(x, z) y = Cast<to = 1>(c)",
    "Clip": "y = Clip(x, , half)",
    "Concat": "y = Concat<axis = 1>(x, p)",
    "Conv": "y = Conv(x, filters, four)",
    "ConvTranspose": "y = ConvTranspose(x, filters, four)",
    "CumSum": "y = CumSum(x, one)",
    "Div": "y = Div(x, p)",
    "Expand": "s = Constant<value_ints = [2, 4, 6, 6]>() y = Expand(x, s)",
    "Gather": "y = Gather<axis = 2>(x, one)",
    "GatherElements": "i = ArgMax<axis = 2>(z) y = GatherElements<axis = 2>(x, i)",
    "Gemm": "f = Flatten<axis = 3>(x) y = Gemm(f, matrix, four)",
    "GridSample": "y = GridSample(x, points)",
    "InstanceNormalization": "y = InstanceNormalization(x, gains, four)",
    "LayerNormalization": "y = LayerNormalization(x, six)",
    "Not": "a = Less(x, z) c = Not(a) y = Where(c, x, p)",
    "PRelu": "y = PRelu(x, six)",
    "Pad": "s = Constant<value_ints = [0, 0, 1, 1, 0, 0, 1, 1]>() y = Pad(x, s)",
    "Pow": "y = Pow(p, half)",
    "RMSNormalization": "y = RMSNormalization(x, six)",
    "Reshape": "s = Constant<value_ints = [2, -1]>() y = Reshape(x, s)",
    "Resize": 's = Constant<value_ints = [1, 4, 9, 12]>() y = Resize<mode = "linear">(x, , , s)',
    "Slice": "y = Slice(x, starts, ends)",
    "Split": "a, y = Split<axis = 1, num_outputs = 2>(x)",
    "Squeeze": "y = Squeeze(x)",
    "Tile": "s = Constant<value_ints = [1, 2, 1, 2]>() y = Tile(x, s)",
    "Unsqueeze": "s = Constant<value_ints = [0]>() y = Unsqueeze(x, s)",
    "Where": "c = Less(x, z) y = Where(c, x, p)",
}
INPUTS = {"x": normal(1, 4, 6, 6), "z": normal(1, 4, 6, 6, seed=1)}
INPUTS["p"] = np.abs(normal(1, 4, 6, 6, seed=2)) + 0.5
CONSTANTS = {
    "one": np.int64(1),
    "starts": [0, 1],
    "ends": [1, 3],
    "points": normal(1, 8, 9, 2, seed=8),
    "half": 0.5,
    "four": normal(4, seed=3),
    "gains": normal(4, seed=4),
    "six": normal(6, seed=5),
    "filters": normal(4, 4, 3, 3, seed=6),
    "matrix": normal(6, 4, seed=7),
}
CHANNEL_AXES = {"Conv": ("filters", 0), "ConvTranspose": ("filters", 1), "Gemm": ("matrix", 1)}


def test_each_listed_op_has_a_body():
    listed = set()
    for path in (ROOT / "targets").glob("htp*.yaml"):
        facts = yaml.safe_load(path.read_text()).get("facts", [])
        listed.update(op for fact in facts if fact.get("integer") for op in fact["ops"])
    assert len(listed) > 60 and listed - set(BODIES) == set()


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(
    ("op", "weight_bits"),
    [*((op, 8) for op in BODIES), *((op, bits) for op in CHANNEL_AXES for bits in (4, 16))],
)
def test_op_runs_in_integers(tmp_path, op, bits, weight_bits):
    signature = ", ".join(f"float[1,4,6,6] {name}" for name in INPUTS)
    # The HTP has no weights wider than their input, and other targets leave a bias in float.
    body = BODIES[op].replace(", four", "") if weight_bits > bits else BODIES[op]
    constants = {name: x for name, x in CONSTANTS.items() if name in body}
    opset = 23 if op == "RMSNormalization" else 21
    model = model_of(f"g ({signature}) => (float[] y) {{ {body} }}", opset, **constants)
    grids = {name: grid(x.min(), x.max(), bits) for name, x in all_tensors(model, INPUTS).items()}
    grids |= {name: grid(-3, 3, bits) for name in ("six", "gains", "points") if name in constants}
    if op == "Resize":  # any other grid would add a second rounding
        grids["y"] = grids["x"]
    if op in CHANNEL_AXES:
        name, axis = CHANNEL_AXES[op]
        grids[name] = weight_grid(constants[name], axis, weight_bits)
    target = ["--target", "onnx"] if weight_bits > bits else ["--frontend", "ort-qnn"]
    fixed = convert(tmp_path, model, grids, *target).assert_verified()
    outputs, process = run(tmp_path, ["--in", fixed.path], INPUTS, "integer")
    assert "In float  nothing" in process.stdout
    difference = np.abs(outputs["y"] - run_ort(fixed.model, INPUTS)["y"])
    assert np.round(difference / grids["y"]["y_scale"]).max() <= 1


def test_softmax_of_a_masked_row_is_verified_beyond_float32(tmp_path):
    """Float32 holds a number near -10000 to 0.001, which is many steps of the result."""
    model = model_of("g (float[8,4] x) => (float[8,4] y) { y = Softmax(x) }")
    x = normal(8, 4) - 10000
    np.savez(tmp_path / "masked.npz", x=x)
    grids = {"x": grid(-10010, 10, 16), "y": grid(0, 1, 16)}
    convert(tmp_path, model, grids, "--inputs", tmp_path / "masked.npz").assert_verified()
