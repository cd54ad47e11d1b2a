"""Exit statuses, messages, and what is left on disk."""

import json
import resource
import shlex
import signal
import subprocess

import numpy as np
import pytest
from support import (
    EXAMPLE,
    EXAMPLE_FLAGS,
    PROGRAM,
    ROOT,
    convert,
    convert_files,
    grid,
    model_of,
    qconv,
    run_ort,
    save_pair,
    sqnr_db,
)

MODEL, ENCODINGS = EXAMPLE / "model.onnx", EXAMPLE / "model.encodings"


def test_example_matches_aimets_own_simulation(tmp_path):
    flags = ["--inputs", EXAMPLE / "inputs.npz", "--strict"]
    fixed = convert_files(tmp_path, *EXAMPLE_FLAGS, *flags).assert_verified()
    images, expected = np.load(EXAMPLE / "inputs.npz")["image"], np.load(EXAMPLE / "expected.npz")
    actual = np.stack([run_ort(fixed.model, {"image": image})["scores"] for image in images])
    assert sqnr_db(expected["scores"], actual) > 80
    assert fixed.report["verification"]["samples"] == len(images)
    given = json.loads(ENCODINGS.read_text())
    names = [entry["name"] for entry in given["activation_encodings"] + given["param_encodings"]]
    assert sorted(row["name"] for row in fixed.report["ledger"]["entries"]) == sorted(names)


def test_the_same_input_gives_the_same_bytes(tmp_path):
    first = convert_files(tmp_path, *EXAMPLE_FLAGS, "--threads", 1, name="first")
    second = convert_files(tmp_path, *EXAMPLE_FLAGS, "--threads", 3, name="second")
    again = convert_files(tmp_path, "--in", first.path, name="again")
    assert first.path.read_bytes() == second.path.read_bytes() == again.path.read_bytes()
    assert first.report["verification"] == second.report["verification"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_saved_by_windows(tmp_path, encoding):
    (tmp_path / "e.json").write_text(ENCODINGS.read_text(), encoding=encoding, newline="\r\n")
    saved = convert_files(tmp_path, "--in", MODEL, "--encodings", tmp_path / "e.json", name="saved")
    assert saved.path.read_bytes() == convert_files(tmp_path, *EXAMPLE_FLAGS).path.read_bytes()


def test_a_hole_warns_and_strict_refuses(tmp_path):
    model = model_of("g (float[2] x) => (float[2] y) { y = Sin(x) }")
    lenient = convert(tmp_path, model, {"y": grid(-1, 1)}).assert_verified()
    assert "'x': this input has no encoding" in lenient.process.stderr
    assert "In float  1 Sin" in lenient.process.stdout
    lenient.path.write_text("the old output")

    strict = convert(tmp_path, model, {"y": grid(-1, 1)}, "--strict")
    assert strict.process.returncode == 1
    assert strict.report["diagnostics"][0]["severity"] == "error"
    assert not strict.report["output"]["written"]
    assert strict.path.read_text() == "the old output"


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--strict"], 1)])
def test_not_checked_is_not_a_pass(tmp_path, flags, status):
    fixed = convert_files(tmp_path, *EXAMPLE_FLAGS, "--no-verify", *flags)
    assert (fixed.process.returncode, fixed.path.exists()) == (status, status == 0)
    assert fixed.report["verification"]["verdict"] == "not_checked"
    assert fixed.report["verification"]["unchecked"] > 0
    assert "NOT CHECKED" in fixed.process.stdout
    assert "[not-checked]" in fixed.process.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--in is required"),
        (["--in", MODEL], "give its encodings with --encodings"),
        (["--in", MODEL, "--encodings", ""], "empty value"),
        (["--in", "absent.onnx"], "absent.onnx: cannot open"),
        (["--in", EXAMPLE.parent], "this is a folder"),
        (["--in", ENCODINGS, "--encodings", MODEL], "swapped"),
        (["--in", EXAMPLE / "inputs.npz"], "not a readable ONNX model"),
        ([*EXAMPLE_FLAGS, "--target", "htp-v1"], "give htp-v68, htp-v69, htp-v73"),
        ([*EXAMPLE_FLAGS, "--input-shape", "image"], "as in image=1,3,224,224"),
        ([*EXAMPLE_FLAGS, "--input-shape", "picture=1"], "the inputs are 'image'"),
        ([*EXAMPLE_FLAGS, "--input-shape", "image=2,3,16,16"], "is float32[1,3,16,16]"),
        ([*EXAMPLE_FLAGS, "--inputs", EXAMPLE / "expected.npz"], "no array for the input 'image'"),
        ([*EXAMPLE_FLAGS, "--inputs", MODEL], "neither an .npz, an .npy nor"),
        ([*EXAMPLE_FLAGS, "--report", "absent/r.json"], "absent/r.json: cannot create"),
        ([*EXAMPLE_FLAGS, "--report", "out.onnx"], "would overwrite out.onnx"),
        ([*EXAMPLE_FLAGS, "--fast"], "--fast"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing(tmp_path, flags, message):
    process = qconv(*flags, "--out", "out.onnx", cwd=tmp_path)
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("nodes", "grids", "message"),
    [
        ("y = Pow(x, lost)", {"x": grid(0, 1)}, "'lost': the Pow that computes 'y' reads it"),
        ("a = Neg(y) y = Add(x, a)", {"x": grid(0, 1)}, "cycle"),
        ("y = Neg(x) y = Abs(x)", {"x": grid(0, 1)}, "'y' is defined twice"),
        ("y = Add(x, k)", {"x": grid(0, 1)}, "the Add that computes 'y'"),
        ("y = Sum(x, , x)", {"x": grid(0, 1)}, "leaves out an input"),
        ("y = Neg(x)", {"other": grid(0, 1)}, "no entry names a float tensor"),
        (
            "y = Neg(x)",
            {"k": {"output_dtype": "int8", "y_scale": [1, 2]}},
            "entry 'k': it has 2 scales",
        ),
    ],
)
def test_a_faulty_model_exits_1(tmp_path, nodes, grids, message):
    model = model_of(f"g (float[2] x) => (float[2] y) {{ {nodes} }}", k=[1.0, 2, 3])
    fixed = convert(tmp_path, model, grids)
    assert (fixed.process.returncode, fixed.path.exists()) == (1, False)
    assert message in fixed.process.stderr
    assert str(tmp_path / "model.") in fixed.process.stderr


def test_damaged_files_never_crash(tmp_path):
    random = np.random.default_rng(0)
    for trial in range(120):
        source = (MODEL, ENCODINGS)[trial % 2]
        damaged = np.fromfile(source, np.uint8)
        damaged[random.integers(len(damaged), size=2)] = random.integers(256, size=2)
        damaged[: random.integers(len(damaged)) if trial % 5 == 0 else None].tofile(
            tmp_path / "bad"
        )
        flags = [tmp_path / "bad" if flag == source else flag for flag in EXAMPLE_FLAGS]
        process = qconv(*flags, "--out", tmp_path / "out.onnx", errors="replace")
        assert process.returncode in (0, 1, 2), (trial, process.stderr)


def test_an_input_is_never_overwritten(tmp_path):
    model = model_of("g (float[2] x) => (float[2] y) { y = Neg(x) }")
    flags = save_pair(tmp_path, model, {"x": grid(-1, 1)})
    (tmp_path / "link.onnx").symlink_to(tmp_path / "model.onnx")
    for output in ("model.onnx", "model.encodings", "link.onnx"):
        process = qconv(*flags, "--out", tmp_path / output)
        assert process.returncode == 2
        assert "would overwrite" in process.stderr


def test_a_failed_write_leaves_the_old_output(tmp_path):
    out = tmp_path / "out.onnx"
    out.write_text("the old output")
    process = qconv(
        *EXAMPLE_FLAGS,
        "--out",
        out,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (process.returncode, out.read_text()) == (2, "the old output")
    assert "cannot write" in process.stderr
    assert list(tmp_path.iterdir()) == [out]


def test_a_kill_leaves_the_old_output_or_the_whole_new_one(tmp_path):
    whole = convert_files(tmp_path, *EXAMPLE_FLAGS).path.read_bytes()
    out, statuses = tmp_path / "out.onnx", set()
    for milliseconds in range(0, 150, 5):
        out.write_bytes(b"the old output")
        with subprocess.Popen(
            [PROGRAM, *EXAMPLE_FLAGS, "--out", out], stdout=subprocess.DEVNULL
        ) as process:
            try:
                process.wait(milliseconds / 1000)
            except subprocess.TimeoutExpired:
                process.kill()
        statuses.add(process.returncode)
        assert out.read_bytes() in (b"the old output", whole)
    assert -signal.SIGKILL in statuses


def test_next_commands_survive_a_shell(tmp_path):
    name = "it's a $(model); é"
    fixed = convert_files(tmp_path, *EXAMPLE_FLAGS, "--frontend", "qairt", name=name)
    command, _ = fixed.report["next_commands"]["qairt"]
    assert command in fixed.process.stdout
    assert shlex.split(command)[:5] == [
        "qairt-converter",
        "-i",
        str(fixed.path),
        "-o",
        f"{tmp_path / name}.dlc",
    ]


def test_names_cannot_steer_the_terminal(tmp_path):
    name = "evil\x1b[2J\nname"
    model = model_of("g (float[2] x) => (float[2] y) { y = Neg(x) }")
    fixed = convert(tmp_path, model, {"x": grid(-1, 1), name: grid(0, 1)})
    assert r"evil\x1b[2J\x0aname" in fixed.process.stderr
    assert ("unmatched-entry", name) in fixed.codes


def test_a_profile_file_changes_the_result(tmp_path):
    profile = (ROOT / "targets" / "htp-v73.yaml").read_text()
    (tmp_path / "mine.yaml").write_text(profile.replace("ops: [Sigmoid]", "ops: [Softsign]"))
    for flags, scale in ([], 2**-16), (["--target", tmp_path / "mine.yaml"], 1 / 65535):
        report = convert_files(tmp_path, *EXAMPLE_FLAGS, *flags).assert_verified().report
        gate = next(row for row in report["encodings"] if row["tensor"] == "gate")
        assert gate["scales"] == pytest.approx([scale], rel=1e-7)


def test_a_folder_stands_for_its_model_and_encodings(tmp_path):
    folder = tmp_path / "export.aimet"
    folder.mkdir()
    assert "no .onnx file" in convert_files(tmp_path, "--in", folder).process.stderr
    for name in ("model.onnx", "model.encodings"):
        (folder / name).symlink_to(EXAMPLE / name)
    for twin in ("._model.onnx", "model_torch.encodings"):
        (folder / twin).touch()
    direct = convert_files(tmp_path, *EXAMPLE_FLAGS, name="direct")
    assert convert_files(tmp_path, "--in", folder).assert_verified().model == direct.model
    (folder / "other.encodings").touch()
    process = convert_files(tmp_path, "--in", folder).process
    assert process.returncode == 2
    assert "model.encodings, other.encodings; name one with --encodings" in process.stderr
