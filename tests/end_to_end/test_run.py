"""`qconv run`, against AIMET's simulation and ONNX Runtime."""

import numpy as np
import onnx
import pytest
from support import (
    EXAMPLE,
    EXAMPLE_FLAGS,
    all_tensors,
    convert,
    grid,
    model_of,
    normal,
    qconv,
    run,
    run_ort,
    save_pair,
    sqnr_db,
    weight_grid,
)

IMAGES = np.load(EXAMPLE / "inputs.npz")["image"]
SIMULATED = np.load(EXAMPLE / "expected.npz")["scores"]


@pytest.mark.parametrize("mode", ["simulated", "integer"])
def test_quantized_modes_match_aimet(tmp_path, mode):
    outputs, _ = run(tmp_path, EXAMPLE_FLAGS, {"image": IMAGES}, mode)
    assert sqnr_db(SIMULATED, outputs["scores"]) > 80


def test_float_mode_ignores_the_encodings(tmp_path):
    outputs, _ = run(tmp_path, EXAMPLE_FLAGS, {"image": IMAGES[0]}, "float")
    expected = run_ort(onnx.load(EXAMPLE / "model.onnx"), {"image": IMAGES[0]})["scores"]
    np.testing.assert_allclose(outputs["scores"], expected, rtol=1e-5, atol=1e-6)


def test_arrays_as_numpy_saves_them(tmp_path):
    plain, _ = run(tmp_path, EXAMPLE_FLAGS, {"image": IMAGES}, "integer")
    np.savez_compressed(
        tmp_path / "odd.npz", image=np.asfortranarray(IMAGES, np.float64), labels=[1]
    )
    files = ["--inputs", tmp_path / "odd.npz", "--outputs", tmp_path / "odd_out.npz"]
    process = qconv("run", *EXAMPLE_FLAGS, *files, "--repeat", 3, "--threads", 2)
    assert "median of 3 runs" in process.stdout
    assert "not inputs: labels" in process.stdout
    np.testing.assert_array_equal(np.load(tmp_path / "odd_out.npz")["scores"], plain["scores"])


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (IMAGES[..., 0], "the model takes [1,3,16,16]"),
        (IMAGES.astype(np.uint8), "takes float32"),
        (IMAGES[:0], "no samples"),
    ],
)
def test_unfit_arrays_are_refused(tmp_path, image, message):
    np.savez(tmp_path / "in.npz", image=image)
    files = ["--inputs", tmp_path / "in.npz", "--outputs", tmp_path / "out.npz"]
    process = qconv("run", *EXAMPLE_FLAGS, *files)
    assert (process.returncode, (tmp_path / "out.npz").exists()) == (2, False)
    assert message in process.stderr


def test_a_fall_back_to_float_is_named(tmp_path):
    model = model_of("g (float[4] x) => (float[4] y) { y = Hardmax(x) }")
    fixed = convert(tmp_path, model, {"x": grid(-2, 2), "y": grid(0, 1)}).assert_verified()
    assert fixed.report["verification"]["float_fallbacks"] == 1
    assert "1 Hardmax" in run(tmp_path, ["--in", fixed.path], {"x": normal(4)}, "integer")[1].stdout


# The node, the shape of x, and that of w with its channel axis.
LAYERS = [
    (
        "Conv<strides = [2, 1], dilations = [1, 2], pads = [1, 0, 2, 1], group = 2>(x, w, b)",
        (2, 6, 7, 9),
        (4, 3, 3, 2),
        0,
    ),
    ('Conv<auto_pad = "SAME_LOWER", strides = [2]>(x, w, b)', (1, 3, 11), (4, 3, 4), 0),
    ("Conv(x, w, b)", (1, 2, 4, 5, 3), (4, 2, 2, 3, 1), 0),
    (
        "ConvTranspose<strides = [2, 3], pads = [1, 0, 0, 1], output_padding = [1, 0]>(x, w, b)",
        (1, 3, 4, 5),
        (3, 4, 3, 3),
        1,
    ),
    ("ConvTranspose<group = 2>(x, w, b)", (1, 6, 3, 3), (6, 2, 2, 2), 1),
    ("Gemm<transA = 1, transB = 1>(x, w, b)", (37, 5), (4, 37), 0),
    ("MatMul(x, w)", (2, 3, 70), (70, 33), 1),
    ("MatMul(x, w)", (3, 9), (2, 9, 4), 2),
    ("MatMul(x, x)", (2, 5, 5), None, None),
    ("AveragePool<kernel_shape = [3], strides = [2], pads = [1, 1]>(x)", (1, 2, 9), None, None),
    ("ReduceSum(x)", (3, 9), None, None),
    ("Tanh(x)", (3, 90), None, None),
]


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(("node", "shape", "weight_shape", "axis"), LAYERS)
def test_integer_layer_is_within_a_step_of_onnx_runtime(
    tmp_path, node, shape, weight_shape, axis, bits
):
    inputs = {"x": normal(*shape)}
    constants = {"w": normal(*weight_shape, seed=1), "b": normal(4, seed=2)} if weight_shape else {}
    model = model_of(f"g (float{list(shape)} x) => (float[] y) {{ y = {node} }}", **constants)
    grids = {name: grid(x.min(), x.max(), bits) for name, x in all_tensors(model, inputs).items()}
    if weight_shape:
        grids["w"] = weight_grid(constants["w"], axis)
    fixed = convert(tmp_path, model, grids).assert_verified()
    outputs, process = run(tmp_path, ["--in", fixed.path], inputs, "integer")
    assert "In float  nothing" in process.stdout
    difference = np.abs(outputs["y"] - run_ort(fixed.model, inputs)["y"])
    assert np.round(difference / grids["y"]["y_scale"]).max() <= 1


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
@pytest.mark.parametrize("pads", [[2, -1], [-1, 3], [-2, -1]])
def test_a_pad_cuts_before_it_repeats(tmp_path, mode, pads):
    model = model_of(f'g (float[6] x) => (float[n] y) {{ y = Pad<mode = "{mode}">(x, p) }}', p=pads)
    inputs = {"x": normal(6)}
    outputs, _ = run(tmp_path, save_pair(tmp_path, model, None), inputs, "float")
    np.testing.assert_equal(outputs, run_ort(model, inputs))
