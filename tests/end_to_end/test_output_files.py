"""External data, and what a kill, a full disk or another program leaves of the files."""

import itertools
import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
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
    return qconv(*flags, "--out", folder / "out.onnx", env=variables)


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


def test_a_copy_of_an_earlier_output_keeps_its_weights(tmp_path):
    out, inputs = tmp_path / "out.onnx", {"x0": normal(1, 8, 24)}
    qconv(*export(tmp_path / "a", 24), "--out", out, "--external-data", check=True)
    expected = run_ort(onnx.load(out), inputs)
    shutil.copy(out, tmp_path / "copy.onnx")
    qconv(*export(tmp_path / "b", 32), "--out", out, "--external-data", check=True)
    np.testing.assert_equal(run_ort(onnx.load(tmp_path / "copy.onnx"), inputs), expected)


def two_outputs(folder, form):
    """The flags of two conversions, which are made once in `folder`'s old and new."""
    both = [[*export(folder / f"w{width}", width), *FORMS[form]] for width in (24, 32)]
    for name, flags in zip(("old", "new"), both):
        (folder / name).mkdir()
        assert sabotaged(flags, folder / name).returncode == 0
    return both, output_in(folder / "old"), output_in(folder / "new")


def drafts_in(folder):
    return list(folder.glob(".*"))


@pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("form", FORMS)
def test_a_kill_at_any_step_leaves_a_whole_output_or_a_mismatched_pair(tmp_path, form, kill):
    (_, flags), old, new = two_outputs(tmp_path, form)
    mismatched = 0
    for step in itertools.count(1):
        folder = shutil.copytree(tmp_path / "old", tmp_path / f"step{step}")
        process = sabotaged(flags, folder, KILL_AT=step, SIGNAL=kill.value)
        assert kill == signal.SIGKILL or drafts_in(folder) == []
        if process.returncode == 0:
            break
        assert process.returncode == -kill
        if output_in(folder) not in (old, new):
            process = qconv("check", "--in", folder)
            assert process.returncode == 1 and "it is mismatched with" in process.stderr
            mismatched += 1
    assert step > 3 and output_in(folder) == new and mismatched == (form != "data")


@pytest.mark.parametrize("form", FORMS)
def test_a_full_disk_at_any_step_leaves_the_old_output(tmp_path, form):
    (_, flags), old, new = two_outputs(tmp_path, form)
    folder = tmp_path / "old"
    for step in itertools.count(1):
        process = sabotaged(flags, folder, FULL_AT=step)
        if process.returncode == 0:
            break
        assert process.returncode == 2 and "No space left" in process.stderr
        assert output_in(folder) == old and drafts_in(folder) == []
    assert step > 2 and output_in(folder) == new


@pytest.mark.parametrize("form", FORMS)
def test_two_runs_to_one_name_leave_one_whole_output(tmp_path, form):
    both, *outputs = two_outputs(tmp_path, form)
    for _ in range(10):
        with ThreadPoolExecutor(2) as pool:
            runs = list(pool.map(lambda flags: sabotaged(flags, tmp_path / "old"), both))
        assert [process.returncode for process in runs] == [0, 0]
        assert output_in(tmp_path / "old") in outputs


def test_encodings_that_were_edited_still_belong_to_their_model(tmp_path):
    pair = convert_files(tmp_path, *export(tmp_path / "in", 24), *FORMS["encodings"])
    entries = json.loads((tmp_path / "fixed.encodings").read_text())
    del entries["activation_encodings"]["x0"]
    (tmp_path / "edited.json").write_text(json.dumps(entries))
    files = ["--in", pair.path, "--encodings", tmp_path / "edited.json"]
    convert_files(tmp_path, *files, name="again").assert_verified()


def test_a_replaced_output_keeps_its_permissions(tmp_path):
    flags = [*export(tmp_path / "in", 24), *FORMS["both"]]
    modes = {"fixed.onnx": 0o640, "fixed.encodings": 0o600, "fixed.json": 0o664}
    for name, mode in modes.items():
        (tmp_path / name).touch()
        (tmp_path / name).chmod(mode)
    (data,) = data_files(convert_files(tmp_path, *flags).assert_verified().path)
    modes[data] = modes["fixed.onnx"]
    assert {name: (tmp_path / name).stat().st_mode & 0o777 for name in modes} == modes


@pytest.mark.parametrize("lost_bytes", [4, 200_000])
def test_an_input_that_is_cut_short_under_qconv_is_named(tmp_path, lost_bytes):
    flags, data = export(tmp_path / "in", 160), tmp_path / "in" / "model.data"
    process = sabotaged(flags, tmp_path, TRUNCATE=data, KEEP=data.stat().st_size - lost_bytes)
    assert process.returncode == 2
    assert "model.data: the file was changed or truncated while qconv" in process.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_failed_mapping_is_not_blamed_on_the_model(tmp_path):
    process = sabotaged(export(tmp_path / "in", 24), tmp_path, NO_MAPPING=1)
    assert process.returncode == 2 and "cannot map the file into memory" in process.stderr
    assert "verification-differs" not in process.stderr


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
