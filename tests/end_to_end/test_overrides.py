"""The second output form: a float model and its encodings."""

import json

import numpy as np
import pytest
from support import (
    CASES,
    EXAMPLE_FLAGS,
    Case,
    assert_both_forms_agree,
    convert,
    convert_files,
    grid,
    model_of,
    normal,
    weight_grid,
)

OVERRIDES = ["--format", "overrides"]


def entries(folder):
    return json.loads((folder / "fixed.encodings").read_text())


@pytest.mark.parametrize("name", sorted(spec.parent.name for spec in CASES.glob("*/case.json")))
def test_stress_case_converts_back_to_the_same_results(tmp_path, name):
    case = Case(name)
    assert_both_forms_agree(tmp_path, case.files, case.options, case.inputs[0])


@pytest.mark.parametrize("version", ["1.0.0", "2.0.0"])
def test_newer_versions_convert_back_too(tmp_path, version):
    case = Case("r16-asymmetric-16bit-matmul")
    assert_both_forms_agree(tmp_path, case.files, [], case.inputs[0], version)
    assert json.loads((tmp_path / "pair.encodings").read_text())["version"] == version


def test_scale_and_offset_follow_from_min_and_max_to_the_last_digit(tmp_path):
    convert_files(tmp_path, *EXAMPLE_FLAGS, *OVERRIDES).assert_verified()
    file = entries(tmp_path)
    assert file["version"] == "0.6.1"
    tensors = [*file["activation_encodings"].values(), *file["param_encodings"].values()]
    assert {channels[0]["bitwidth"] for channels in tensors} == {8, 16, 32}
    for channel in (channel for channels in tensors for channel in channels):
        scale = (channel["max"] - channel["min"]) / (2 ** channel["bitwidth"] - 1)
        assert np.float32(scale) == channel["scale"]
        assert round(channel["min"] / scale) == channel["offset"]


def test_an_axis_that_no_reader_implies_needs_version_2(tmp_path):
    table = normal(3, 3)
    model = model_of("g (float[3,3] x) => (float[3,3] y) { y = custom.Mix(x, t) }", t=table)
    grids = {"x": grid(-1, 1), "t": weight_grid(table, 1)}
    assert convert(tmp_path, model, grids, *OVERRIDES).process.returncode == 0
    assert entries(tmp_path)["version"] == "2.0.0"
    refused = convert(tmp_path, model, grids, *OVERRIDES, "--encodings-version", "1.0.0").process
    assert (refused.returncode, entries(tmp_path)["version"]) == (1, "2.0.0")
    assert "cannot say that 't' has scales along an axis" in refused.stderr


def test_float16_is_an_entry_and_no_cast(tmp_path):
    flags = Case("r13-float16-operand").files
    assert "Cast" in convert_files(tmp_path, *flags).assert_verified().ops
    assert "Cast" not in convert_files(tmp_path, *flags, *OVERRIDES).assert_verified().ops
    assert entries(tmp_path)["activation_encodings"]["heat"] == [{"bitwidth": 16, "dtype": "float"}]


def test_the_encodings_that_were_read_are_never_overwritten(tmp_path):
    given = tmp_path / "fixed.encodings"
    given.write_bytes(EXAMPLE_FLAGS[3].read_bytes())
    process = convert_files(tmp_path, *EXAMPLE_FLAGS[:3], given, *OVERRIDES).process
    assert (process.returncode, given.read_bytes()) == (2, EXAMPLE_FLAGS[3].read_bytes())
    assert "would overwrite" in process.stderr
