"""`qconv diff` and `qconv extract`."""

import json

import numpy as np
import onnx
import pytest
from dumps import Device, net_json
from support import EXAMPLE, EXAMPLE_FLAGS, convert_files, qconv, run_ort, subcommand

INPUTS = ["--inputs", EXAMPLE / "inputs.npz"]


def diff(folder, before, after):
    report, process = subcommand(folder, "diff", before, after)
    assert process.returncode == bool(report["changes"])
    return {row["tensor"]: row["change"] for row in report["changes"]}


def encodings(path, **grids):
    entries = [
        {"name": name, "output_dtype": dtype, "y_scale": scale, "y_zero_point": zero_point}
        for name, (dtype, scale, zero_point) in grids.items()
    ]
    path.write_text(json.dumps({"version": "2.0.0", "encodings": entries}))
    return path


def test_each_kind_of_difference(tmp_path):
    plain = ("uint8", 0.5, 130)
    names = ["signed", "scale", "offset", "width", "old"]
    before = encodings(tmp_path / "a", **dict.fromkeys(names, plain))
    after = encodings(
        tmp_path / "b",
        signed=("int8", 0.5, 2),
        scale=("uint8", 0.5001, 130),
        offset=("uint8", 0.5, 131),
        width=("uint16", 0.5, 130),
        new=plain,
    )
    changed = dict.fromkeys(["scale", "offset", "width"], "changed")
    assert diff(tmp_path, before, after) == {**changed, "old": "vanished", "new": "appeared"}


@pytest.mark.parametrize("version", ["0.6.1", "1.0.0", "2.0.0"])
def test_the_forms_of_one_conversion_are_equal(tmp_path, version):
    qdq = convert_files(tmp_path, *EXAMPLE_FLAGS).path
    codes = convert_files(tmp_path, *EXAMPLE_FLAGS, "--io", "integer", name="codes").path
    form = ["--format", "overrides", "--encodings-version", version]
    convert_files(tmp_path, *EXAMPLE_FLAGS, *form, name="pair")
    assert diff(tmp_path, qdq, codes) == {}
    changes = diff(tmp_path, qdq, tmp_path / "pair.encodings")
    assert {name for name in changes if "bias" not in name} == set()


def test_a_net_json(tmp_path):
    fixed = convert_files(tmp_path, *EXAMPLE_FLAGS).path
    net = net_json(Device(fixed))
    (tmp_path / "same.json").write_text(json.dumps(net))
    net["graph"]["tensors"]["mixed"]["quant_params"]["scale_offset"]["offset"] += 1
    net["graph"]["tensors"]["gate"]["data_type"] = 0x216
    (tmp_path / "other.json").write_text(json.dumps(net))
    same = diff(tmp_path, fixed, tmp_path / "same.json")
    assert all("weight" in name or "bias" in name for name in same)
    other = diff(tmp_path, fixed, tmp_path / "other.json")
    assert other == {**same, "mixed": "changed", "gate": "vanished"}


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no Q/DQ nodes"), ('{"graph": {"tensors": {"a": {}}}}', "_net.json"), ("", "bad")],
)
def test_a_file_without_encodings_is_refused(tmp_path, content, message):
    (tmp_path / "bad").write_text(content or "")
    path = EXAMPLE / "model.onnx" if content is None else tmp_path / "bad"
    process = qconv("diff", EXAMPLE / "model.encodings", path)
    assert process.returncode == 2 and message in process.stderr, process.stderr


@pytest.mark.parametrize(
    ("flags", "ops"),
    [
        (["--tensor", "mixed"], ["Conv"]),
        (["--tensor", "mixed", "--before", 2, "--after", 1], ["MaxPool", "Conv", "Sigmoid"]),
        (["--tensor", "scores"], ["Gemm"]),
        (["--tensor", "image"], ["Conv"]),
    ],
)
def test_an_excerpt_reproduces_its_expected_outputs(tmp_path, flags, ops):
    fixed, folder = convert_files(tmp_path, *EXAMPLE_FLAGS).path, tmp_path / "a" / "repro"
    report, _ = subcommand(tmp_path, "extract", "--in", fixed, *INPUTS, *flags, "--out", folder)
    assert report["ops"] == ops
    model = onnx.load(folder / "model.onnx")
    onnx.checker.check_model(model, full_check=True)
    inputs, expected = np.load(folder / "inputs.npz"), np.load(folder / "expected.npz")
    whole = Device(fixed).tensors({"image": np.load(EXAMPLE / "inputs.npz")["image"][1]})
    for name, actual in run_ort(model, {name: inputs[name][1] for name in inputs}).items():
        np.testing.assert_allclose(expected[name][1], actual, atol=1e-3)
        np.testing.assert_allclose(expected[name][1], whole[name], atol=1e-3)


def test_an_excerpt_of_an_export_is_an_export(tmp_path):
    flags = ["--tensor", "normed", "--out", tmp_path / "repro"]
    report, _ = subcommand(tmp_path, "extract", *EXAMPLE_FLAGS, *flags)
    assert report["ops"] == ["Conv", "BatchNormalization", "Relu"]
    assert convert_files(tmp_path, "--in", tmp_path / "repro").assert_verified().ops == ["Conv"]


def test_an_excerpt_needs_a_new_or_empty_folder(tmp_path):
    flags = [*EXAMPLE_FLAGS, "--tensor", "normed", "--out", tmp_path]
    (tmp_path / "model.onnx").write_text("an export")
    process = qconv("extract", *flags)
    assert process.returncode == 2 and "not empty" in process.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["an export"]
    (tmp_path / "model.onnx").unlink()
    assert qconv("extract", *flags).returncode == 0


def test_an_unknown_tensor_gets_the_nearest_name(tmp_path):
    process = qconv("extract", *EXAMPLE_FLAGS, "--tensor", "mixd", "--out", tmp_path / "repro")
    assert process.returncode == 2 and "'mixed'" in process.stderr
    assert not (tmp_path / "repro").exists()
