"""Diagnostics that no other suite meets, and a test that none goes untested."""

import json
import re

import numpy as np
import onnx
import pytest
from support import (
    ROOT,
    convert,
    convert_files,
    grid,
    model_of,
    normal,
    save_pair,
    subcommand,
    weight_grid,
)

NEGATION = "g (float[1,4] x) => (float[1,4] y) { y = Neg(x) }"
GRIDS = {"x": grid(-4, 4), "y": grid(-4, 4)}


def test_a_form_that_was_never_tried_gets_no_all_clear(tmp_path):
    model = model_of(NEGATION.replace("Neg", "LeakyRelu<alpha = -1.0>"))
    assert convert(tmp_path, model, GRIDS, "--strict").refused_for == {"untested-form"}
    fixed = convert(tmp_path, model, GRIDS).assert_verified()
    assert (
        "LeakyRelu (untested form)" in fixed.process.stdout and "alpha = -1" in fixed.process.stderr
    )
    assert [row["op"] for row in fixed.report["not_integer"]] == ["LeakyRelu"]


def test_a_strictly_symmetric_activation_is_named(tmp_path):
    flags = save_pair(tmp_path, model_of(NEGATION), GRIDS)
    entry = {"bw": 8, "dtype": "INT", "is_sym": True, "scale": [0.03]}
    entries = [{"name": "x", "offset": [-127], **entry}, {"name": "y", "offset": [-128], **entry}]
    (tmp_path / "model.encodings").write_text(json.dumps({"activation_encodings": entries}))
    assert convert_files(tmp_path, *flags).codes == {("strictly-symmetric", "x")}


def test_scales_that_fit_only_an_unusual_axis_are_a_guess(tmp_path):
    model = model_of("g (float[1,4] x) => (float[1,3] y) { y = MatMul(x, w) }", w=normal(4, 3))
    rows = weight_grid(normal(4, 3), 0)
    del rows["axis"]
    assert ("axis-guessed", "w") in convert(tmp_path, model, GRIDS | {"w": rows}).codes


def test_an_op_that_the_model_keeps_in_float16_is_no_error(tmp_path):
    flags = save_pair(
        tmp_path, model_of(NEGATION), {name: {"output_dtype": "float16"} for name in "xy"}
    )
    report, process = subcommand(tmp_path, "check", *flags)
    assert (process.returncode, [row["code"] for row in report["findings"]]) == (
        0,
        ["float-by-design"],
    )


def test_an_output_without_a_grid_cannot_be_codes(tmp_path):
    fixed = convert(
        tmp_path,
        model_of(NEGATION),
        {"x": GRIDS["x"], "y": {"output_dtype": "float32"}},
        "--io",
        "integer",
    )
    assert ("float-interface", "y") in fixed.codes


def test_raw_images_are_read_in_the_models_order_and_it_is_said(tmp_path):
    (tmp_path / "raw").mkdir()
    normal(1, 3, 2, 2).tofile(tmp_path / "raw" / "0.raw")
    fixed = convert(
        tmp_path, model_of(NEGATION.replace("1,4", "1,3,2,2")), GRIDS, "--inputs", tmp_path / "raw"
    )
    assert "layout-guessed" in {code for code, _ in fixed.codes}


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("requantized", [False, True])
@pytest.mark.parametrize(
    "move",
    ["Reshape(v, shape)", "Gather<axis = 1>(v, columns)", "Transpose<perm = [1, 0, 2, 3]>(v)"],
)
def test_check_follows_a_weight_through_moves(tmp_path, move, requantized, per_channel):
    """The importer folds a Transpose, and runs any other move only between pairs of one scale."""
    axis = int(move.startswith("Transpose"))
    again = "q = QuantizeLinear<axis = 0>(m, ws, wz)  w = DequantizeLinear<axis = 0>(q, ws, wz)"
    text = f"""g (float[1,4,2,2] x) => (float[1,4,2,2] y) {{
      v = DequantizeLinear<axis = {axis}>(codes, ws, wz)  m = {move}
      {again if requantized else "w = Identity(m)"}
      xq = QuantizeLinear(x, s, z)  xd = DequantizeLinear(xq, s, z)  o = Conv(xd, w)
      oq = QuantizeLinear(o, s, z)  y = DequantizeLinear(oq, s, z) }}"""
    scales = np.float32([0.01, 0.02, 0.03, 0.04]) if per_channel else np.float32(0.01)
    constants = {"ws": scales, "wz": np.zeros_like(scales, np.int8), "s": 0.05, "z": np.uint8(128)}
    constants |= {
        "codes": (normal(4, 4, 1, 1) * 30).astype(np.int8),
        "shape": [4, 4, 1, 1],
        "columns": [3, 2, 1, 0],
    }
    onnx.save(model_of(text, **constants), tmp_path / "model.onnx")
    _, process = subcommand(tmp_path, "check", "--in", tmp_path / "model.onnx")
    assert process.returncode == (not axis and (per_channel or not requantized))
    fixed = convert_files(tmp_path, "--in", tmp_path / "model.onnx", "--strict").assert_verified()
    assert subcommand(tmp_path, "check", "--in", fixed.path, "--strict")[1].returncode == 0


def test_every_code_is_met_by_some_test():
    codes = re.findall(
        r'return \{"([a-z-]+)"', (ROOT / "converter" / "base" / "diagnostic.cc").read_text()
    )
    files = [path for kind in ("py", "yaml", "cc") for path in (ROOT / "tests").rglob(f"*.{kind}")]
    text = "".join(path.read_text(errors="replace") for path in files)
    as_enumerator = {code: "Code::k" + code.title().replace("-", "") for code in codes}
    assert [code for code in codes if code not in text and as_enumerator[code] not in text] == []


def test_an_output_that_turns_out_constant_is_named(tmp_path):
    text = "g (float[1,4] x) => (float[1,4] y, float[4] z) { y = Neg(x)  z = Abs(c) }"
    fixed = convert(tmp_path, model_of(text, c=normal(4)), GRIDS | {"z": grid(0, 4)})
    assert fixed.assert_verified().codes == {("not-integer", "z")}
