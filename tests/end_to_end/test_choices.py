"""What qconv chooses or assumes by itself costs no accuracy, and no sound model is refused."""

import numpy as np
import pytest
from support import (
    calibrated,
    convert,
    convert_files,
    grid,
    model_of,
    normal,
    qconv,
    run_ort,
    save_samples,
    sqnr_db,
    weight_grid,
)


def against_float(model, fixed, inputs):
    return sqnr_db(run_ort(model, inputs)["y"], run_ort(fixed.model, inputs)["y"])


def input_sizes(model):
    return [
        size.dim_param or size.dim_value for size in model.graph.input[0].type.tensor_type.shape.dim
    ]


@pytest.mark.parametrize(
    ("sizes", "sample", "flags", "expected"),
    [
        ("N,4", None, [], [1, 4]),
        ("N,W", (3, 5), [], [3, 5]),
        ("N,4", None, ["--input-shape", "x=2,4"], [2, 4]),
        ("N,4", None, ["--target", "onnx"], ["N", 4]),
    ],
)
def test_symbolic_sizes_are_fixed_for_an_npu(tmp_path, sizes, sample, flags, expected):
    model = model_of(f"g (float[{sizes}] x) => (float[{sizes}] y) {{ y = Tanh(x) }}")
    samples = save_samples(tmp_path, {"x": normal(*sample)}) if sample else []
    fixed = convert(tmp_path, model, {"x": grid(-3, 3), "y": grid(-1, 1)}, *samples, *flags)
    assert input_sizes(fixed.assert_verified().model) == expected
    assert (("fixed-shape", "x") in fixed.codes) == (flags == [])


def test_asymmetric_4_bit_weights_keep_their_numbers(tmp_path):
    scales, zero_points = np.float32([0.1, 0.2, 0.3, 0.4]), np.array([0, 3, 12, 15])
    weight = (np.arange(16)[:, None] - zero_points).astype(np.float32) * scales
    model = model_of("g (float[16,16] x) => (float[16,4] y) { y = MatMul(x, w) }", w=weight)
    inputs = {"x": np.eye(16, dtype=np.float32)}
    entry = {"y_scale": scales.tolist(), "y_zero_point": zero_points.tolist(), "axis": 1}
    grids = {**calibrated(model, inputs), "w": {"output_dtype": "uint4", **entry}}
    fixed = convert(tmp_path, model, grids, "--strict").assert_verified()
    np.testing.assert_allclose(
        run_ort(fixed.model, inputs)["y"], weight, atol=grids["y"]["y_scale"]
    )


def test_one_large_bias_widens_its_own_channel_alone(tmp_path):
    weight, bias = normal(16, 4) / 100, np.float32([0.01, 0.02, 900, 0.03])
    model = model_of("g (float[8,16] x) => (float[8,4] y) { y = Gemm(x, w, b) }", w=weight, b=bias)
    scale = np.float32(abs(weight).max() / 127)
    grids = calibrated(model, {"x": normal(8, 16)})
    grids["w"] = {"output_dtype": "int8", "y_scale": float(scale)}
    scales = convert(tmp_path, model, grids).assert_verified().grids["w"]["scales"]
    assert list(np.isclose(scales, scale)) == [True, True, False, True]


@pytest.mark.parametrize("has_samples", [False, True])
def test_a_derived_grid_that_is_too_coarse_gets_16_bits(tmp_path, has_samples):
    """On 8 bits from 0 to 1, nearly all of a Softmax over 1024 scores rounds to 0."""
    text = "g (float[4,1024] x) => (float[4,8] y) { p = Softmax(x)  y = MatMul(p, w) }"
    weight, inputs = normal(1024, 8, seed=1), {"x": normal(4, 1024)}
    model = model_of(text, w=weight)
    grids = {**calibrated(model, inputs, 8), "w": weight_grid(weight, 1)}
    del grids["p"]
    samples = save_samples(tmp_path, inputs) if has_samples else []
    fixed = convert(tmp_path, model, grids, "--strict", *samples).assert_verified()
    assert fixed.grids["p"]["type"] == "uint16" and against_float(model, fixed, inputs) > 25


def test_a_derived_grid_that_16_bits_do_not_save_is_left_out(tmp_path):
    text = "g (float[64] x) => (float[64] y) { a = Exp(x)  y = Log(a) }"
    model, inputs = model_of(text), {"x": np.linspace(-20, 20, 64, dtype=np.float32)}
    fixed = convert(tmp_path, model, dict.fromkeys("xy", grid(-20, 20))).assert_verified()
    assert ("missing-encoding", "a") in fixed.codes and against_float(model, fixed, inputs) > 40


@pytest.mark.parametrize("top", [100, 1000])
def test_whole_numbers_stay_whole(tmp_path, top):
    text = """g (float[64] x) => (float[64] y) {
        a = Floor(x)  b = Add(a, k)  y = Mul(b, half) }"""
    model = model_of(text, k=np.arange(64.0) % 7, half=0.5)
    grids = {"x": grid(0, top), "y": grid(0, top, 16)}
    fixed = convert(tmp_path, model, grids).assert_verified()
    y = run_ort(fixed.model, {"x": np.linspace(0, top, 64, dtype=np.float32)})["y"]
    assert abs(y - np.rint(2 * y) / 2).max() <= grids["y"]["y_scale"]


CASTS = """g (int64[8] m) => (float[8] y) {
    f = Cast<to = 1>(m)  y = Sub(one, f) }"""


def test_a_cast_that_the_samples_show_to_be_no_mask_stays(tmp_path):
    model, inputs = model_of(CASTS, one=1.0), {"m": np.arange(8) % 3}
    grids = {"y": grid(0, 1)}
    assert ("assumption", "m") in convert(tmp_path, model, grids).codes
    fixed = convert(
        tmp_path,
        model,
        grids,
        *save_samples(tmp_path, {"m": inputs["m"]}),
        "--allow",
        "simulation-far-from-float",
    )
    assert ("assumption", "m") not in fixed.assert_verified().codes


def test_a_cast_that_the_graph_shows_to_be_no_mask_stays(tmp_path):
    text = """g (int64[8] m) => (float[8] z, float[8] y) {
        f = Cast<to = 1>(m)  z = Sub(one, f)  y = Cast<to = 1>(m) }"""
    model, inputs = model_of(text, one=1.0), {"m": np.arange(8)}
    fixed = convert(tmp_path, model, {"z": grid(0, 1), "y": grid(0, 255)}).assert_verified()
    assert run_ort(fixed.model, inputs)["y"].tolist() == list(range(8))


@pytest.mark.parametrize("seed", range(12))
def test_near_ties_inside_a_fused_region_are_no_difference(tmp_path, seed):
    text = """g (float[1,10,64] x) => (float[1,10,64] y) {
        a = MatMul(x, w)  b = Add(a, u)  c = Relu(b)  d = MatMul(c, v)  y = Add(d, t) }"""
    weights = {"w": normal(64, 256, seed=seed), "v": normal(256, 64, seed=seed + 50)}
    model = model_of(text, u=normal(256), t=normal(64), **weights)
    inputs = {"x": normal(1, 10, 64, seed=seed + 100)}
    grids = {name: each for name, each in calibrated(model, inputs, 8).items() if name in "xcy"}
    grids |= {name: weight_grid(weight, 1) for name, weight in weights.items()}
    samples = save_samples(tmp_path, {"x": normal(16, 1, 10, 64, seed=seed)})
    fixed = convert(tmp_path, model, grids, *samples, "--strict").assert_verified()
    assert against_float(model, fixed, inputs) > 30


def test_a_pad_with_a_number_off_the_grid_is_no_difference(tmp_path):
    text = """g (float[1,4,8] x, float[1,8,5] k) => (float[1,4,8] y) {
        p = Pad(k, pads, one)  y = MatMul(x, p) }"""
    model = model_of(text, pads=np.int64([0, 0, 0, 0, 0, 3]), one=1.0)
    inputs = {"x": normal(1, 4, 8), "k": normal(1, 8, 5, seed=1)}
    grids = calibrated(model, inputs)
    del grids["p"]
    assert against_float(model, convert(tmp_path, model, grids).assert_verified(), inputs) > 60


def test_an_integer_output_may_be_read_too(tmp_path):
    text = "g (float[256] x) => (float[256] a, float[256] y) { a = Tanh(x)  y = Mul(a, a) }"
    model, inputs = model_of(text), {"x": normal(256)}
    flags = ["--io", "integer", *save_samples(tmp_path, inputs)]
    convert(tmp_path, model, calibrated(model, inputs, 8), *flags).assert_verified()


def test_a_spelled_out_norm_may_read_an_integer_input(tmp_path):
    text = "g (float[4,8] x) => (float[4,8] y) { y = RMSNormalization(x, gain) }"
    model = model_of(text, 23, gain=1 + normal(8) / 9)
    grids = {**calibrated(model, {"x": normal(4, 8)}), "gain": grid(0, 1.5)}
    fixed = convert(tmp_path, model, grids, "--io", "integer", "--strict").assert_verified()
    assert qconv("check", "--in", fixed.path).returncode == 0
    convert_files(tmp_path, "--in", fixed.path, name="again").assert_verified()


def test_a_saturated_tanh_on_a_finer_grid_than_the_fixed_one_is_verified(tmp_path):
    model = model_of("g (float[64] x) => (float[64] y) { y = Tanh(x) }")
    grids = {"x": grid(-0.375, 10.4, 16), "y": grid(-0.358, 1, 16)}
    convert(tmp_path, model, grids).assert_verified()
