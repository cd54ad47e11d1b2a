"""External data, and what a kill or a full disk leaves of an output of several files."""

import itertools
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime as ort
import pytest
from large_export import external_tensor, write_large_export
from support import PROGRAM, convert_files, grid, model_of, normal, qconv, run_ort, save_pair

FORMS = {
    "data": ["--external-data"],
    "encodings": ["--format", "overrides"],
    "both": ["--external-data", "--format", "overrides"],
}


def export(folder, width):
    folder.mkdir()
    return write_large_export(folder, blocks=1, width=width)


def data_files(path):
    tensors = onnx.load(path, load_external_data=False).graph.initializer
    return {e.value for tensor in tensors for e in tensor.external_data if e.key == "location"}


def output_in(folder):
    """All that a reader of the model finds."""
    names = {"out.onnx", "out.encodings", *data_files(folder / "out.onnx")}
    return {name: (folder / name).read_bytes() for name in names if (folder / name).exists()}


def sabotaged(flags, folder, **fault):
    library = Path(PROGRAM).with_name("libqconv_saboteur.so")
    variables = {f"QCONV_{name}": str(value) for name, value in fault.items()}
    variables = {**os.environ, **variables, "LD_PRELOAD": str(library)}
    return qconv(*flags, "--no-verify", "--out", folder / "out.onnx", env=variables)


def test_external_data_computes_what_one_file_does(tmp_path):
    flags = export(tmp_path / "in", 160)
    whole = convert_files(tmp_path, *flags, name="whole").assert_verified()
    split = convert_files(tmp_path, *flags, "--external-data", name="a é").assert_verified()
    (name,) = data_files(split.path)
    assert whole.report["output"]["external_data"] is None
    assert split.report["output"]["external_data"] == str(tmp_path / name)
    assert name in split.process.stdout and split.path.stat().st_size < 10_000
    inputs = {"x0": normal(1, 8, 160)}
    np.testing.assert_equal(run_ort(split.model, inputs), run_ort(whole.model, inputs))
    ort.InferenceSession(split.path)
    again = convert_files(tmp_path, "--in", split.path, name="again").assert_verified()
    np.testing.assert_equal(run_ort(again.model, inputs), run_ort(whole.model, inputs))


def test_an_output_above_2_gb_gets_external_data_unasked(tmp_path):
    rows, columns = 2**12, 2**13
    text = " ".join(f"y{i} = MatMul(x, w{i})" for i in range(16))
    outputs = ", ".join(f"float[1, {columns}] y{i}" for i in range(16))
    model = model_of(f"g (float[1, {rows}] x) => ({outputs}) {{ {text} }}")
    model.graph.initializer.extend(external_tensor(f"w{i}", (rows, columns), 0) for i in range(16))
    with (tmp_path / "model.data").open("wb") as data:
        data.truncate(8 * rows * columns)
    flags = save_pair(tmp_path, model, {"x": grid(0, 1)})
    fixed = convert_files(tmp_path, *flags, "--target", "onnx", "--no-verify", timeout=600)
    assert fixed.process.returncode == 0, fixed.process.stderr
    (name,) = data_files(fixed.path)
    onnx.checker.check_model(fixed.path)
    assert (tmp_path / name).stat().st_size == 2**31
    (tmp_path / name).unlink()


def test_old_data_goes_unless_it_is_an_input(tmp_path):
    out = tmp_path / "out.onnx"
    bystander = tmp_path / "out.onnx.data"
    bystander.write_text("not qconv's")
    qconv(*export(tmp_path / "a", 24), "--out", out, "--external-data", check=True)
    shutil.copy(out, tmp_path / "copy.onnx")
    (old,) = data_files(out)
    qconv("--in", tmp_path / "copy.onnx", "--out", out, check=True)
    assert (tmp_path / old).exists()
    qconv(*export(tmp_path / "b", 32), "--out", out, "--external-data", check=True)
    assert {path.name for path in tmp_path.glob("*.data")} == {*data_files(out), bystander.name}


@pytest.mark.parametrize("fault", ["KILL_AT", "FULL_AT"])
@pytest.mark.parametrize("form", FORMS)
def test_a_fault_at_any_step_leaves_one_whole_output(tmp_path, form, fault):
    old_flags, new_flags = ([*export(tmp_path / f"w{w}", w), *FORMS[form]] for w in (24, 32))
    for name, flags in (("old", old_flags), ("new", new_flags)):
        (tmp_path / name).mkdir()
        assert sabotaged(flags, tmp_path / name).returncode == 0
    old, new = output_in(tmp_path / "old"), output_in(tmp_path / "new")
    for step in itertools.count(1):
        folder = shutil.copytree(tmp_path / "old", tmp_path / f"step{step}")
        process = sabotaged(new_flags, folder, **{fault: step})
        if process.returncode == 0:
            break
        if fault == "KILL_AT":
            assert process.returncode == -signal.SIGKILL
            assert output_in(folder) in (old, new)
        else:
            assert process.returncode == 2 and "No space left" in process.stderr
            assert output_in(folder) == old
        if any(path.is_symlink() for path in folder.iterdir()):
            assert sabotaged(new_flags, folder).returncode == 0
            assert not any(path.is_symlink() or path.is_dir() for path in folder.iterdir())
            assert output_in(folder) == new
    assert step > 3 and output_in(folder) == new
    assert {path.name for path in folder.iterdir()} == set(new)


def test_a_file_system_without_links_still_gets_both_files(tmp_path):
    flags, out = [*export(tmp_path / "in", 24), *FORMS["encodings"]], tmp_path / "out"
    out.mkdir()
    assert sabotaged(flags, out, NO_LINKS=1).returncode == 0
    assert {path.name for path in out.iterdir()} == {"out.onnx", "out.encodings"}


def test_a_read_only_folder_is_named_and_keeps_its_output(tmp_path):
    flags, out = export(tmp_path / "in", 24), tmp_path / "out"
    out.mkdir()
    (out / "out.onnx").write_text("the old output")
    out.chmod(0o555)
    # Root writes anywhere, unless it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_user, PROGRAM, *flags, "--out", out / "out.onnx"]
    process = subprocess.run(command, capture_output=True, text=True)
    out.chmod(0o755)
    assert process.returncode == 2 and "Permission denied" in process.stderr
    assert [path.read_text() for path in out.iterdir()] == ["the old output"]
