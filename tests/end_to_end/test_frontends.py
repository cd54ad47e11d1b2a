"""The output keeps to what the vendor has written of its converter."""

import json
import shlex

import numpy as np
import onnx
import pytest
from support import (
    calibrated,
    convert,
    grid,
    model_of,
    normal,
    run,
    run_ort,
    subcommand,
    weight_grid,
)

ATTENTION = "g (float[1,4,8] q, float[1,8,4] k) => (float[1,4,4] y) { y = MatMul(q, k) }"
TWO_OUTPUTS = "g (float[1,4] x) => (float[1,4] a, float[1,4] b) { a = Neg(x) b = Abs(x) }"
GRIDS = {name: grid(-4, 4) for name in "xab"}


def pairs_in_a_row(model):
    dequantized = {
        node.output[0] for node in model.graph.node if node.op_type == "DequantizeLinear"
    }
    return sum(
        node.op_type == "QuantizeLinear" and node.input[0] in dequantized
        for node in model.graph.node
    )


def findings(folder, path, frontend):
    report, _ = subcommand(folder, "check", "--in", path, "--frontend", frontend)
    return {row["code"] for row in report["findings"]}


@pytest.mark.parametrize("frontend", ["snpe", "qairt"])
def test_only_the_provider_gets_two_pairs_in_a_row(tmp_path, frontend):
    model, inputs = model_of(ATTENTION), {"q": normal(1, 4, 8), "k": normal(1, 8, 4, seed=1)}
    grids = calibrated(model, inputs)
    twin = convert(tmp_path, model, grids, "--frontend", "ort-qnn", "--strict").assert_verified()
    twin_model = twin.model
    assert pairs_in_a_row(twin_model) == 1
    assert findings(tmp_path, twin.path, frontend) == {"added-conversion"}
    assert findings(tmp_path, twin.path, "ort-qnn") == set()

    fixed = convert(tmp_path, model, grids, "--frontend", frontend, "--strict").assert_verified()
    assert (pairs_in_a_row(fixed.model), fixed.ops) == (0, ["Clip", "MatMul"])
    np.testing.assert_equal(run_ort(fixed.model, inputs), run_ort(twin_model, inputs))
    assert findings(tmp_path, fixed.path, frontend) == set()
    assert "not-integer" in findings(tmp_path, fixed.path, "ort-qnn")


@pytest.mark.parametrize(
    ("flags", "ending"),
    [([], ["--htp_archs", "v73"]), (["--soc", "QCS6490"], ["--htp_socs", "qcs6490"])],
)
def test_the_graph_is_prepared_with_all_outputs_for_what_the_user_named(tmp_path, flags, ending):
    commands = convert(tmp_path, model_of(TWO_OUTPUTS), GRIDS, *flags).report["next_commands"]
    for frontend in ("snpe", "qairt"):
        assert shlex.split(commands[frontend][-1])[-4:] == ["--set_output_tensors", "a,b", *ending]
    assert ("--target_soc_model QCS6490" in commands["qairt"][0]) == bool(flags)


def test_gemm_and_reshape_have_their_documented_forms(tmp_path):
    text = """g (float[8,2] x) => (float[6] y) {
      a = Gemm<transA = 1>(x, w)  y = Reshape<allowzero = 1>(a, s) }"""
    model, inputs = model_of(text, w=normal(8, 3), s=np.int64([6])), {"x": normal(8, 2)}
    fixed = convert(
        tmp_path, model, calibrated(model, inputs) | {"w": weight_grid(normal(8, 3), 1)}
    )
    found = {
        a.name: a.i for node in fixed.assert_verified().model.graph.node for a in node.attribute
    }
    assert (found["transA"], found["transB"], found["allowzero"]) == (0, 1, 0)
    np.testing.assert_allclose(
        run_ort(fixed.model, inputs)["y"], run_ort(model, inputs)["y"], atol=0.05
    )


def test_a_form_that_the_front_end_cannot_read_is_named(tmp_path):
    model, overrides = model_of(TWO_OUTPUTS), ["--format", "overrides"]
    refused = convert(tmp_path, model, GRIDS, *overrides, "--frontend", "ort-qnn", "--strict")
    assert refused.refused_for == {"unreadable-form"}
    newest = convert(tmp_path, model, GRIDS, *overrides, "--encodings-version", "2.0.0")
    assert newest.codes == {("unreadable-form", None)} and list(newest.report["next_commands"]) == [
        "qairt"
    ]
    assert (
        "qairt-converter" in newest.process.stdout
        and "snpe-onnx-to-dlc" not in newest.process.stdout
    )


def test_a_batch_draws_a_note_for_snpe_alone(tmp_path):
    model = model_of(TWO_OUTPUTS.replace("[1,", "[4,"))
    assert convert(tmp_path, model, GRIDS, "--strict").assert_verified().codes == {
        ("batch-above-one", "x")
    }
    assert convert(tmp_path, model, GRIDS, "--frontend", "qairt").codes == set()


@pytest.mark.parametrize(
    ("package", "expected"), [("aimet-onnx", [1, 2, 3]), ("aimet-torch", [0, 2, 2])]
)
def test_ties_are_rounded_as_the_producer_rounds_them(tmp_path, package, expected):
    onnx.save(model_of("g (float[3] x) => (float[3] y) { y = Abs(x) }"), tmp_path / "model.onnx")
    entries = [{"name": "x", "output_dtype": "uint8", "y_scale": 1.0}]
    file = {"version": "2.0.0", "encodings": entries, "producer": {"package": package}}
    (tmp_path / "model.encodings").write_text(json.dumps(file))
    files = ["--in", tmp_path / "model.onnx", "--encodings", tmp_path / "model.encodings"]
    outputs, _ = run(tmp_path, files, {"x": np.float32([0.5, 1.5, 2.5])}, "simulated")
    assert outputs["y"].tolist() == expected
