"""`qconv run --target` shows what the target makes of a QDQ model. Values are worked by hand."""

import numpy as np
import onnx
import pytest
from support import model_of, subcommand


def run_as(folder, model, x, *flags):
    onnx.save(model, folder / "model.onnx")
    np.savez(folder / "in.npz", x=np.float32(x))
    files = ["--in", folder / "model.onnx", "--inputs", folder / "in.npz"]
    report, process = subcommand(folder, "run", *files, "--outputs", folder / "out.npz", *flags)
    return np.load(folder / "out.npz")["y"].ravel().tolist(), report, process


def pair(name, source):
    grid = f"{name}s, {name}z"
    return f"{name}q = QuantizeLinear({source}, {grid}) {name} = DequantizeLinear({name}q, {grid})"


def gemm(dtype, zero_point, bias, bias_scale, output_scale):
    """Two channels, each the input times a weight of 1 or 2."""
    return model_of(
        f"""g (float[1,1] x) => (float[1,2] y) {{ {pair("a", "x")}
        w = DequantizeLinear<axis = 1>(wq, ws) b = DequantizeLinear<axis = 0>(bq, bs)
        g = Gemm(a, w, b) {pair("y", "g")} }}""",
        **{"as": 1.0},
        az=dtype(zero_point),
        wq=np.int8([[1, 2]]),
        ws=[1.0, 1.0],
        bq=np.int32(bias),
        bs=[bias_scale, bias_scale],
        ys=output_scale,
        yz=dtype(128),
    )


def test_a_bias_is_read_at_input_times_weight_scale(tmp_path):
    model = gemm(np.uint8, 0, [10, -20], 0.5, 1.0)
    assert run_as(tmp_path, model, [[3]])[0] == [8, -4]
    y, report, process = run_as(tmp_path, model, [[3]], "--target", "htp-v73")
    assert y == [13, -14]
    assert [departure["op"] for departure in report["departures"]] == ["Gemm"]
    assert "htp-v73 departs from ONNX in 1 op" in process.stdout
    assert run_as(tmp_path, model, [[3]], "--target", "onnx")[0] == [8, -4]


@pytest.mark.parametrize(("dtype", "expected"), [(np.uint8, [-64, 64]), (np.uint16, [-64, -64])])
def test_a_folded_bias_wraps_at_8_bits_only(tmp_path, dtype, expected):
    """The zero point takes 100 from the first bias, which still fits, and 200 from the second."""
    model = gemm(dtype, 100, [150 - 2**31] * 2, 1.0, 2.0**25)
    y, _, _ = run_as(tmp_path, model, [[0]], "--soc", "SM8550")
    assert y == [steps * 2**25 for steps in expected]


def test_a_fixed_grid_replaces_the_given_one(tmp_path):
    body = f"{pair('a', 'x')} s = Sigmoid(a) {pair('y', 's')}"
    grids = {"as": 1.0, "az": np.uint16(0), "ys": 0.3, "yz": np.uint16(0)}
    model = model_of(f"g (float[1] x) => (float[1] y) {{ {body} }}", **grids)
    assert run_as(tmp_path, model, [0])[0] == pytest.approx([0.6])
    assert run_as(tmp_path, model, [0], "--target", "htp-v73")[0] == [0.5]
