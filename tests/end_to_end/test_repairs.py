"""What the user may ask to have approximated: true holes, and attention masks."""

import numpy as np
import pytest
from support import (
    Case,
    all_tensors,
    convert,
    convert_files,
    grid,
    model_of,
    normal,
    run_ort,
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
def test_a_mask_is_found_and_repaired_in_each_spelling(tmp_path, kind, huge):
    model, inputs, grids = masked_attention(kind, huge)
    assert "ruinous-mask" in {code for code, _ in convert(tmp_path, model, grids).codes}
    fixed = convert(tmp_path, model, grids, "--repair", "masks", "--strict").assert_verified()
    assert sqnr_db(run_ort(model, inputs)["y"], run_ort(fixed.model, inputs)["y"]) > 65
    assert (("assumption", "m") in fixed.codes) == (MASKS[kind][0] != "bool")


def test_samples_that_break_an_assumption_stop_the_conversion(tmp_path):
    model, inputs, grids = masked_attention("product", -1e6)
    np.savez(tmp_path / "soft.npz", x=inputs["x"], m=np.full(8, 0.5, np.float32))
    flags = ["--repair", "masks", "--inputs", tmp_path / "soft.npz"]
    process = convert(tmp_path, model, grids, *flags).process
    assert process.returncode == 1
    assert "'m': a rewrite assumed that it holds only 0 and 1, but it holds 0.5" in process.stderr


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
    grids = {row["tensor"]: row for row in fixed.report["encodings"]}
    assert {(grids[name]["type"], grids[name]["origin"]) for name in holes} == {
        ("uint16", "calibrated")
    }
    signal = np.stack([sample["signal"] for sample in case.inputs])
    assert grids["signal"]["scales"][0] == pytest.approx(np.ptp(signal) / 65535, rel=1e-4)
    assert case.sqnr_db(fixed.model) >= case.spec["min_sqnr_db"]
