"""What a conversion's summary says, beside ONNX Runtime's figures."""

import re

import numpy as np
import pytest
from support import (
    EXAMPLE,
    EXAMPLE_FLAGS,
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


def test_it_leads_with_readiness_and_ends_with_the_edits(tmp_path):
    fixed = convert_files(tmp_path, *EXAMPLE_FLAGS)
    labels = re.findall(r"^(Ready|Accuracy|Size|Changes)\b", fixed.process.stdout, re.M)
    assert labels == ["Ready", "Accuracy", "Size", "Changes"]
    assert re.search(r"^Accuracy .*seeded sample", fixed.process.stdout, re.M)
    sizes = {"before": (EXAMPLE / "model.onnx").stat().st_size, "after": fixed.path.stat().st_size}
    assert fixed.report["bytes"] == sizes
    assert (
        "{:.1f} kB before, {:.1f} kB after".format(*(n / 1000 for n in sizes.values()))
        in fixed.process.stdout
    )


def test_each_output_has_its_own_figure(tmp_path):
    text = (
        "g (float[512] x) => (float[512] fine, float[512] rough) { fine = Tanh(x)  rough = Neg(x) }"
    )
    model, inputs = model_of(text), {"x": normal(512)}
    grids = {**calibrated(model, inputs), "rough": grid(-60, 60)}
    fixed = convert(tmp_path, model, grids, *save_samples(tmp_path, inputs)).assert_verified()
    floats, written = run_ort(model, inputs), run_ort(fixed.model, inputs)
    rows = {row["tensor"]: row for row in fixed.report["verification"]["outputs"]}
    for name in ("fine", "rough"):
        figure = rows[name]["written_vs_float_db"]
        assert figure == pytest.approx(sqnr_db(floats[name], written[name]), abs=0.2)
        assert f"'{name}': {figure:.1f} dB against float; " in fixed.process.stdout
    assert "seeded" not in fixed.process.stdout


def test_a_repaired_model_is_measured_as_it_was_written(tmp_path):
    text = "g (float[8,8] x, bool[8] m) => (float[8,8] y) { s = Where(m, x, huge)  y = Softmax(s) }"
    model, inputs = model_of(text, huge=-1e30), {"x": normal(8, 8), "m": np.arange(8) < 5}
    fixed = convert(tmp_path, model, calibrated(model, inputs), *save_samples(tmp_path, inputs))
    (row,) = fixed.report["verification"]["outputs"]
    assert row["written_vs_float_db"] > 65 and "with the same repairs" in fixed.process.stdout


def test_the_float_form_of_a_qdq_model_has_no_grids(tmp_path):
    text = """g (float[512] x) => (float[512] y) {
        q = QuantizeLinear(x, step, zero)  d = DequantizeLinear(q, step, zero)  y = Neg(d) }"""
    model, inputs = model_of(text, step=1.0, zero=np.uint8(128)), {"x": normal(512)}
    fixed = convert(tmp_path, model, None, *save_samples(tmp_path, inputs))
    (row,) = fixed.report["verification"]["outputs"]
    expected = sqnr_db(inputs["x"], np.rint(inputs["x"]))
    assert row["written_vs_float_db"] == pytest.approx(expected, abs=0.2)
