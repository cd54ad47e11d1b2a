"""Edits that change the function on purpose: masks, starved Concats and true holes."""

import numpy as np
import pytest
from support import (
    Case,
    all_tensors,
    calibrated,
    convert,
    convert_files,
    grid,
    model_of,
    normal,
    run_ort,
    save_samples,
    sqnr_db,
)

MASKS = {
    "input": ("float", "s = Add(x, m)"),
    "product": ("float", "off = Sub(one, m)  deep = Mul(huge, off)  s = Add(deep, x)"),
    "integers": (
        "int64",
        "on = Cast<to = 1>(m)  off = Sub(one, on)  deep = Mul(off, huge)  s = Add(x, deep)",
    ),
    "where": ("bool", "s = Where(m, x, huge)"),
    "scaled": ("bool", "deep = Where(m, zero, huge)  t = Add(x, deep)  s = Div(t, two)"),
    "floored": ("bool", "deep = Where(m, zero, huge)  t = Add(x, deep)  s = Max(t, huge)"),
    "copied": ("bool", "deep = Where(m, zero, huge)  t = Add(x, deep)  s = Identity(t)"),
}


def masked_attention(kind, huge):
    dtype, nodes = MASKS[kind]
    text = f"g (float[8,8] x, {dtype}[8] m) => (float[8,8] y) {{ {nodes}  y = Softmax(s) }}"
    model = model_of(text, one=1.0, zero=0.0, two=2.0, huge=huge)
    keep = np.arange(8) < 5
    mask = np.where(keep, 0, huge) if kind == "input" else keep
    inputs = {"x": 3 * normal(8, 8), "m": mask.astype({"float": np.float32}.get(dtype, dtype))}
    tensors = all_tensors(model, inputs)
    return model, inputs, {name: grid(x.min(), x.max(), 16) for name, x in tensors.items()}


@pytest.mark.parametrize("huge", [-1e6, -3e38])
@pytest.mark.parametrize("kind", MASKS)
def test_a_mask_is_repaired_by_default_in_each_spelling(tmp_path, kind, huge):
    model, inputs, grids = masked_attention(kind, huge)
    kept = convert(tmp_path, model, grids, "--repair", "none")
    assert kept.process.returncode == 0 and "ruinous-mask" in {code for code, _ in kept.codes}
    assert kept.report["readiness"] == "doubtful"
    fixed = convert(tmp_path, model, grids).assert_verified()
    assert sqnr_db(run_ort(model, inputs)["y"], run_ort(fixed.model, inputs)["y"]) > 65
    assert (("assumption", "m") in fixed.codes) == (MASKS[kind][0] != "bool")


def test_a_mask_whose_grid_overflows_float32_is_repaired(tmp_path):
    lowest = np.finfo(np.float32).min
    model, inputs, grids = masked_attention("where", float(lowest))
    for name in ("s", "huge"):
        scale = np.nextafter(-lowest / np.float32(65535), np.float32(np.inf))
        grids[name] = {"output_dtype": "uint16", "y_scale": float(scale), "y_zero_point": 65535}
    assert float(scale) * 65535 > -float(lowest)
    fixed = convert(tmp_path, model, grids).assert_verified()
    assert sqnr_db(run_ort(model, inputs)["y"], run_ort(fixed.model, inputs)["y"]) > 65


def test_a_mild_mask_is_repaired_only_if_asked(tmp_path):
    model, _, grids = masked_attention("where", -1e4)
    assert ("ruinous-mask", "s") in convert(tmp_path, model, grids).assert_verified().codes
    assert ("ruinous-mask", "s") not in convert(tmp_path, model, grids, "--repair", "masks").codes


def test_strict_wants_an_assumption_confirmed(tmp_path):
    model, inputs, grids = masked_attention("product", -1e6)
    assert convert(tmp_path, model, grids, "--strict").refused_for == {"assumption"}
    convert(tmp_path, model, grids, "--strict", *save_samples(tmp_path, inputs)).assert_verified()


@pytest.mark.parametrize("flag", ["--inputs", "--calibrate"])
def test_a_mask_that_the_samples_contradict_is_not_repaired(tmp_path, flag):
    model, inputs, grids = masked_attention("product", -1e6)
    _, path = save_samples(tmp_path, {**inputs, "m": np.full(8, 0.5, np.float32)})
    fixed = convert(tmp_path, model, grids, flag, path)
    assert fixed.refused_for == {"ruinous-mask"}
    assert "in the samples, 'm' does not hold only 0 and 1" in fixed.process.stderr


DETECTOR = """g (float[1,4,64] boxes, float[1,4,64] logits) => (float[1,512] y) {
    scores = Sigmoid(logits)
    joined = Concat<axis = 1>(boxes, scores)
    y = Flatten(joined) }"""


@pytest.mark.parametrize("has_entry", [True, False])
def test_a_starved_concat_gets_16_bits(tmp_path, has_entry):
    model = model_of(DETECTOR)
    inputs = {"boxes": 200 * abs(normal(1, 4, 64)), "logits": normal(1, 4, 64, seed=1)}
    grids = calibrated(model, inputs, 8)
    if not has_entry:
        del grids["joined"]
    fixed = convert(tmp_path, model, grids).assert_verified()
    expected, actual = (run_ort(each, inputs)["y"][0, 256:] for each in (model, fixed.model))
    assert sqnr_db(expected, actual) > 35
    assert fixed.report["not_integer"] == [] and ("approximation", "y") in fixed.codes


def test_a_flag_that_finds_nothing_to_do_says_so(tmp_path):
    case = Case("r23-shared-bias")
    flags = ["--repair", "masks", "--calibrate", case.folder / "inputs.npz"]
    summary = convert_files(tmp_path, *case.files, *flags).assert_verified().process.stdout
    assert "found no mask" in summary
    assert "found no hole" in summary


def test_true_holes_are_calibrated_at_their_neighbours_width(tmp_path):
    case = Case("r01-true-holes")
    holes = {"signal", "/stage.8/Conv_output_0"}
    assert convert_files(tmp_path, *case.files).codes == {("missing-encoding", n) for n in holes}
    fixed = convert_files(tmp_path, *case.files, *case.options, "--strict").assert_verified()
    assert fixed.codes == {("approximation", name) for name in holes}
    grids = fixed.grids
    assert {(grids[name]["type"], grids[name]["origin"]) for name in holes} == {
        ("uint16", "calibrated")
    }
    signal = np.stack([sample["signal"] for sample in case.inputs])
    assert grids["signal"]["scales"][0] == pytest.approx(np.ptp(signal) / 65535, rel=1e-4)
    assert case.sqnr_db(fixed.model) >= case.spec["min_sqnr_db"]
