"""Two-bit weights and 16-bit float models, against NumPy's arithmetic."""

import json

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto
from support import (
    assert_both_forms_agree,
    convert,
    convert_files,
    grid,
    model_of,
    normal,
    run,
    run_ort,
    save_pair,
    sqnr_db,
    weight_grid,
)

X, W, BIAS = normal(5, 8), normal(8, 3, seed=1), normal(3, seed=2)
SCALES = [0.5, 0.75, 1.0]
PRODUCT = "g (float[5,8] x) => (float[5,3] y) { y = MatMul(x, w) }"
LISTED = {"bw": 2, "enc_type": "PER_CHANNEL", "scale": SCALES, "offset": [-2] * 3}
STATED = {"output_dtype": "int2", "y_scale": SCALES, "axis": 1}
WHOLE = np.clip(np.round(W / SCALES), -2, 1) * SCALES
HALVES = (np.clip(np.floor(W / SCALES), -2, 1) + 0.5) * SCALES
TWO_BITS = {
    "listed": (LISTED, WHOLE),
    "stated": (STATED, WHOLE),
    "listed, shifted": ({**LISTED, "zero_point_shift": [0.5] * 3}, HALVES),
    "stated, shifted": ({**STATED, "y_zero_point": [-0.5] * 3}, HALVES),
}


@pytest.mark.parametrize("layout", TWO_BITS)
def test_two_bit_weights_keep_their_numbers(tmp_path, layout):
    entry, weight = TWO_BITS[layout]
    grids = {"x": grid(-4, 4, 16), "y": grid(-12, 12, 16), "w": entry}
    files = save_pair(tmp_path, model_of(PRODUCT, w=W), grids)
    fixed = convert_files(tmp_path, *files, "--strict").assert_verified()
    assert TensorProto.INT4 in {tensor.data_type for tensor in fixed.model.graph.initializer}
    assert (("shifted-grid", "w") in fixed.codes) == layout.endswith("shifted")
    assert sqnr_db(X @ weight, run_ort(fixed.model, {"x": X})["y"]) > 70
    assert_both_forms_agree(tmp_path, files, ["--target", "onnx"], {"x": X})


@pytest.mark.parametrize(
    ("grids", "message"),
    [
        ({"x": {"output_dtype": "int2", "y_scale": 1, "y_zero_point": -0.5}}, "only on a constant"),
        ({"w": {**LISTED, "zero_point_shift": [0.5, 0, 0.5]}}, "0 or 0.5 throughout"),
        ({"w": {"output_dtype": "float8e4m3fn", "y_scale": 1}}, "float8e4m3fn"),
        ({"w": {"output_dtype": "float4e2m1", "y_scale": 1}}, "float4e2m1"),
    ],
)
def test_other_forms_are_refused_by_name(tmp_path, grids, message):
    process = convert(tmp_path, model_of(PRODUCT, w=W), grids).process
    assert process.returncode == 1 and message in process.stderr


def narrow_layer(name, dtype):
    """It widens and narrows inside, as a norm does."""
    code = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    model = model_of(
        f"""g ({name}[5,8] x) => ({name}[5,3] y) {{
            p = MatMul(x, w)  s = Add(p, b)
            wide = Cast<to = 1>(s)  t = Tanh(wide)  y = Cast<to = {code}>(t) }}""",
        w=W.astype(dtype),
        b=BIAS.astype(dtype),
    )
    grids = {"x": grid(-4, 4, 16), "w": weight_grid(W, 1), "s": grid(-12, 12, 16)}
    weight, scales = W.astype(dtype).astype(np.float32), np.float32(grids["w"]["y_scale"])
    snapped = np.clip(np.round(weight / scales), -128, 127) * scales
    expected = np.tanh(X.astype(dtype).astype(np.float32) @ snapped + BIAS.astype(dtype))
    return model, {**grids, "y": grid(-1, 1, 16)}, expected.astype(np.float32)


def interface(model):
    return [
        (x.name, x.type.tensor_type.elem_type) for x in (*model.graph.input, *model.graph.output)
    ]


@pytest.mark.parametrize("form", ["qdq", "overrides"])
@pytest.mark.parametrize(
    ("name", "dtype", "floor"), [("float16", np.float16, 60), ("bfloat16", ml_dtypes.bfloat16, 45)]
)
def test_a_narrow_float_model_runs_in_integers_and_keeps_its_interface(
    tmp_path, name, dtype, floor, form
):
    model, grids, expected = narrow_layer(name, dtype)
    fixed = convert(tmp_path, model, grids, "--format", form, "--strict").assert_verified()
    assert ("widened-float", None) in fixed.codes
    assert interface(fixed.model) == interface(model) and fixed.ops.count("Cast") == 2
    assert [op["op"] for op in fixed.report["not_integer"]] == ["Cast", "Cast"]
    sample = {"x": X.astype(dtype).astype(np.float32)}
    written = ["--in", fixed.path]
    written += ["--encodings", tmp_path / "fixed.encodings"] if form == "overrides" else []
    original = ["--in", tmp_path / "model.onnx", "--encodings", tmp_path / "model.encodings"]
    for files in (written, original):
        found = run(tmp_path, files, sample, "integer")[0]["y"]
        assert np.array_equal(found, found.astype(dtype)) and sqnr_db(expected, found) > floor
    if (name, form) == ("float16", "qdq"):
        assert sqnr_db(expected, run_ort(fixed.model, {"x": X.astype(dtype)})["y"]) > floor


def test_integer_ports_need_no_cast(tmp_path):
    model, grids, _ = narrow_layer("float16", np.float16)
    fixed = convert(tmp_path, model, grids, "--io", "integer").assert_verified()
    assert "Cast" not in fixed.ops and not fixed.report["not_integer"]
    assert interface(fixed.model) == [("x", TensorProto.UINT16), ("y", TensorProto.UINT16)]


def test_q_and_dq_on_float16_are_lifted(tmp_path):
    model = model_of(
        """g (float16[5,8] x) => (float16[5,3] y) {
            q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z)  w = DequantizeLinear(c, t)
            p = MatMul(d, w)  r = QuantizeLinear(p, s, z)  y = DequantizeLinear(r, s, z) }""",
        s=np.float16(0.125),
        t=np.float16(0.25),
        z=np.uint8(128),
        c=np.round(4 * W).astype(np.int8),
    )
    fixed = convert(tmp_path, model, None, "--strict").assert_verified()
    x = X.astype(np.float16)
    exact = np.round(x.astype(np.float64) * 8) @ np.round(4 * W) / 4
    assert np.array_equal(run_ort(fixed.model, {"x": x})["y"], np.round(exact) / 8)


def test_an_unknown_op_on_float16_is_refused(tmp_path):
    model = model_of("g (float16[2] x) => (float16[2] y) { y = custom.Op(x) }")
    process = convert(tmp_path, model, {"x": grid(0, 1)}).process
    assert process.returncode == 1 and "export the model in float32" in process.stderr


def test_a_bfloat16_entry_stays_float32_and_says_so(tmp_path):
    grids = {"x": grid(-4, 4), "w": weight_grid(W, 1), "y": {"output_dtype": "bfloat16"}}
    fixed = convert(tmp_path, model_of(PRODUCT, w=W), grids, "--format", "overrides")
    assert ("widened-float", "y") in fixed.assert_verified().codes
    written = json.loads((tmp_path / "fixed.encodings").read_text())
    assert written["activation_encodings"]["y"] == [{"bitwidth": 32, "dtype": "float"}]
