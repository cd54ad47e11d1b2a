"""One test for each of the five public reports that qconv exists to end."""

import json

import numpy as np
import onnx
import pytest
from support import Case, convert_files, run_ort, sqnr_db


def converted(tmp_path, name, *flags):
    """Converts a stress case, and holds it to its floor in ONNX Runtime."""
    case = Case(name)
    fixed = convert_files(tmp_path, *case.files, *case.options, *flags).assert_verified()
    assert case.sqnr_db(fixed.model) >= case.spec["min_sqnr_db"]
    return fixed


@pytest.mark.parametrize(
    "name", ["f000-data-movement-holes", "f000-split-conv-activation", "f000-split-matmul-add"]
)
def test_aimet_discussion_4010_no_tensor_is_left_to_the_converter(tmp_path, name):
    converted(tmp_path, name, "--strict")
    fixed = convert_files(tmp_path, *Case(name).files, "--format", "overrides").assert_verified()
    entries = json.loads((tmp_path / "fixed.encodings").read_text())
    graph = fixed.model.graph
    activations = {v.name for v in graph.input} | {o for node in graph.node for o in node.output}
    assert set(entries["activation_encodings"]) == activations
    floats = {t.name for t in graph.initializer if t.data_type == onnx.TensorProto.FLOAT}
    plain = {name for node in graph.node if node.op_type == "Resize" for name in node.input[1:]}
    assert set(entries["param_encodings"]) == floats - plain
    convert, quantize, _ = fixed.report["next_commands"]["snpe"]
    assert f"--quantization_overrides {tmp_path / 'fixed.encodings'} --no_simplification" in convert
    assert "--override_params --bias_bitwidth 32 --act_bitwidth 16" in quantize


@pytest.mark.parametrize("name", ["f001-removed-node-clips", "f001-stale-entries"])
def test_aimet_issue_2680_both_forms_hold_the_same_numbers(tmp_path, name):
    qdq = converted(tmp_path, name).model
    flags = [*Case(name).files, "--format", "overrides", "--encodings-version", "2.0.0"]
    pair = convert_files(tmp_path, *flags, name="pair").assert_verified().model
    integers, floats = (
        {t.name: onnx.numpy_helper.to_array(t) for t in model.graph.initializer}
        for model in (qdq, pair)
    )
    for entry in json.loads((tmp_path / "pair.encodings").read_text())["encodings"]:
        scale, zero = (integers[f"{entry['name']}_{part}"] for part in ("scale", "zero_point"))
        assert (scale.tolist(), zero.tolist()) == (entry["y_scale"], entry["y_zero_point"])
        if entry["name"] in floats:
            codes = integers[f"{entry['name']}_q"]
            along = scale.reshape(-1, *[1] * (codes.ndim - 1))
            np.testing.assert_array_equal(floats[entry["name"]], codes.astype(np.float32) * along)


@pytest.mark.parametrize("name", ["f002-constant-node-weights", "f002-doubled-constant-qdq"])
def test_olive_issue_1552_a_constant_is_quantized_once(tmp_path, name):
    graph = converted(tmp_path, name).model.graph
    constants = {tensor.name for tensor in graph.initializer}
    readers = {node.op_type for node in graph.node if node.input[0] in constants}
    assert readers == {"DequantizeLinear"}
    assert "Constant" not in {node.op_type for node in graph.node}


def test_olive_issue_1552_a_huge_mask_is_named_and_then_repaired(tmp_path):
    case = Case("f002-masked-softmax")
    as_given = convert_files(
        tmp_path, *case.files, "--repair", "none", name="as_given"
    ).assert_verified()
    assert ("ruinous-mask", "823") in as_given.codes
    assert case.sqnr_db(as_given.model) < 10
    assert converted(tmp_path, "f002-masked-softmax").codes == {("approximation", "823")}


def test_aimet_issue_2581_each_reader_has_its_own_constant(tmp_path):
    graph = converted(tmp_path, "f003-shared-layernorm-constants").model.graph
    norms = [node for node in graph.node if node.op_type == "LayerNormalization"]
    assert len({name for node in norms for name in node.input[1:]}) == 4


def test_aimet_issue_2581_a_lost_exponent_is_restored_and_named(tmp_path):
    fixed = converted(tmp_path, "f003-dangling-pow-exponent")
    assert fixed.codes == {("restored-input", "val_0")}
    assert "LayerNormalization" in fixed.ops


def test_migraphx_issue_2704_uint8_is_shifted_and_the_relus_outlive_their_pairs(tmp_path):
    case = Case("f004-uint8-dropped-relu")
    model = converted(tmp_path, "f004-uint8-dropped-relu").model
    exact = run_ort(onnx.load(case.folder / "model.onnx"), case.inputs[0])
    np.testing.assert_equal(run_ort(model, case.inputs[0]), exact)
    assert onnx.TensorProto.UINT8 not in {tensor.data_type for tensor in model.graph.initializer}

    sources = {n.output[0]: n.input[0] for n in model.graph.node if "uantizeLinear" in n.op_type}
    for node in model.graph.node:
        if node.op_type in ("MaxPool", "Add", "AveragePool"):
            node.input[:] = [sources[sources[name]] for name in node.input]
    ((name, without_pairs),) = run_ort(model, case.inputs[0]).items()
    assert sqnr_db(exact[name], without_pairs) > 33
