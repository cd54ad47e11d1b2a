"""`qconv compare`, on dumps that ONNX Runtime makes."""

import shutil

import numpy as np
import onnx
import pytest
from dumps import FAULTS, Device, compare, first_of, with_fault
from support import (
    EXAMPLE,
    EXAMPLE_FLAGS,
    all_tensors,
    calibrated,
    convert,
    convert_files,
    grid,
    model_of,
    normal,
    qconv,
    run_ort,
    save_pair,
    save_samples,
    sqnr_db,
)

SAMPLES = [{"image": image} for image in np.load(EXAMPLE / "inputs.npz")["image"]]
INPUTS = ["--inputs", EXAMPLE / "inputs.npz"]
CAUSES = {
    "scale": {"scale", "other-grid"},
    "offset": {"offset"},
    "axis": {"channels", "other"},
    "clamp": {"lost-clamp"},
    "layout": {"layout"},
}


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    return convert_files(tmp_path_factory.mktemp("fixed"), *EXAMPLE_FLAGS).assert_verified().path


def rows_of(report):
    return {row["tensor"]: row for row in report["tensors"]}


@pytest.mark.parametrize("tool", ["snpe", "qnn"])
@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("channel_last", [False, True])
def test_a_sound_dump_in_each_form(tmp_path, fixed, tool, native, channel_last):
    device = Device(fixed)
    dump = device.dump(tmp_path / "output", SAMPLES, tool, native, channel_last)
    (dump / "Result_0" / "invented_by_the_converter.raw").write_bytes(b"1234")
    for files in (["--in", fixed], EXAMPLE_FLAGS):
        report, process = compare(tmp_path, *files, *INPUTS, "--device", dump)
        assert first_of(report) is None, process.stdout
        assert set(rows_of(report)) == set(device.pairs)
        assert report["dump"]["unmatched"] == ["invented_by_the_converter"]
        assert ("mixed" in report["dump"]["channel_last"]) == channel_last
        assert ("mixed" in report["dump"]["native"]) == native


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_named_with_its_cause(tmp_path, fixed, fault, seed):
    device, planted = with_fault(fixed, fault, SAMPLES[0], seed)
    images = normal(4, 1, 3, 16, 16)  # enough for the codes of 8 features to show their grid
    images[0] = SAMPLES[0]["image"]
    np.savez(tmp_path / "in.npz", image=images)
    samples = [{"image": image} for image in images]
    dump = device.dump(tmp_path / "output", samples, channel_last=seed % 2 == 0)
    flags = ["--in", fixed, "--inputs", tmp_path / "in.npz", "--device", dump]
    report, process = compare(tmp_path, *flags)
    assert process.stdout.splitlines()[-1].startswith(f"First divergence: '{planted}'")
    assert report["first_divergence"]["cause"] in CAUSES[fault]


def test_own_error_stands_apart_from_inherited(tmp_path, fixed):
    device = Device(fixed)
    quantize, readers = device.pairs["mixed"]
    device.set_operand(readers, 2, device.constant(quantize.input[2]) - np.uint16(1000))
    onnx.save(device.model, tmp_path / "other.onnx")
    report, _ = compare(tmp_path, "--in", fixed, *INPUTS, "--against", tmp_path / "other.onnx")
    assert first_of(report) == "mixed"
    dump = device.dump(tmp_path / "output", SAMPLES)
    rows = rows_of(compare(tmp_path, "--in", fixed, *INPUTS, "--device", dump)[0])
    assert rows["mixed"]["own"]["steps"] == pytest.approx(1000, abs=1.1)
    assert rows["gate"]["own"]["steps"] < 1.1 < 100 < rows["gate"]["inherited"]["steps"]
    assert [name for name, row in rows.items() if row["divergent"]] == ["mixed"]


def test_a_dump_from_before_the_rounding(tmp_path, fixed):
    (tmp_path / "output").mkdir()
    for name, array in all_tensors(onnx.load(fixed), SAMPLES[0]).items():
        if not name.endswith(("_dq", "_dq_1")):
            array.tofile(tmp_path / "output" / f"{name}.raw")
    report, process = compare(tmp_path, "--in", fixed, *INPUTS, "--device", tmp_path / "output")
    assert first_of(report) is None, process.stdout
    assert report["dump"]["before_rounding"] and report["samples_without_dump"] == 1


@pytest.mark.parametrize(("factor", "first"), [(1, None), (0.5, "scores")])
def test_a_dump_of_the_output_alone(tmp_path, fixed, factor, first):
    (tmp_path / "output").mkdir()
    scores = run_ort(onnx.load(fixed), SAMPLES[0])["scores"] * np.float32(factor)
    scores.tofile(tmp_path / "output" / "scores.raw")
    report, _ = compare(tmp_path, "--in", fixed, *INPUTS, "--device", tmp_path / "output")
    assert first_of(report) == first and report["absent"] > 0


@pytest.mark.parametrize("native", [False, True])
def test_a_model_with_integer_inputs_and_outputs(tmp_path, fixed, native):
    codes = convert_files(tmp_path, *EXAMPLE_FLAGS, "--io", "integer")
    port = codes.report["integer_io"][0]
    image = np.rint(SAMPLES[0]["image"] / np.float32(port["scale"])) + port["zero_point"]
    np.savez(tmp_path / "in.npz", image=image.astype(np.uint16))
    dump = Device(fixed).dump(tmp_path / "output", SAMPLES[:1], native=native)
    flags = ["--in", codes.path, "--inputs", tmp_path / "in.npz", "--device", dump]
    report, process = compare(tmp_path, *flags)
    assert first_of(report) is None and "scores" in rows_of(report), process.stdout


def test_a_file_of_a_wrong_size_is_not_passed_in_silence(tmp_path, fixed):
    dump = Device(fixed).dump(tmp_path / "output", SAMPLES[:1])
    (dump / "Result_0" / "mixed.raw").write_bytes(b"123")
    report, process = compare(tmp_path, "--in", fixed, *INPUTS, "--device", dump)
    assert "mixed" in report["dump"]["misfits"] and "NOT CHECKED" in process.stdout


def test_figures_against_float_are_onnx_runtimes(tmp_path):
    floats = [run_ort(onnx.load(EXAMPLE / "model.onnx"), sample)["scores"] for sample in SAMPLES]
    simulated = np.load(EXAMPLE / "expected.npz")["scores"]
    labels = [int(floats[0].argmax()), int(floats[1].argmin())]
    (tmp_path / "labels.txt").write_text(f"{labels[0]}\r\n{labels[1]}\r\n")
    report, _ = compare(tmp_path, *EXAMPLE_FLAGS, *INPUTS, "--labels", tmp_path / "labels.txt")
    expected = sqnr_db(np.stack(floats), simulated)
    assert rows_of(report)["scores"]["total"]["db"] == pytest.approx(expected, abs=0.2)
    assert report["reference"]["top1"] == 0.5
    assert report["subject"]["top1"] == np.mean(simulated.argmax(-1).ravel() == labels)


@pytest.mark.parametrize(
    ("bad", "cause", "clipped"),
    [(grid(-1, 1), "clipped", 0.5), (grid(-3e3, 3e3), "coarse-grid", 0)],
)
def test_the_grid_that_loses_the_accuracy_is_named(tmp_path, bad, cause, clipped):
    model = model_of("g (float[64] x) => (float[64] y) { a = Add(x, x)  y = Neg(a) }")
    inputs = {"x": np.linspace(-1, 1, 64, dtype=np.float32)}
    np.savez(tmp_path / "in.npz", **inputs)
    files = save_pair(tmp_path, model, {**calibrated(model, inputs), "a": bad})
    report, _ = compare(tmp_path, *files, "--inputs", tmp_path / "in.npz")
    assert (first_of(report), report["first_divergence"]["cause"]) == ("a", cause)
    assert rows_of(report)["a"]["clipped"] == pytest.approx(clipped, abs=0.04)


def test_a_ruined_tensor_is_named_though_the_output_keeps_over_10_db(tmp_path):
    text = "g (float[512] x) => (float[512] y) { a = Mul(x, k)  y = Add(x, a) }"
    model, inputs = model_of(text, k=0.3), {"x": normal(512)}
    files = save_pair(tmp_path, model, {**calibrated(model, inputs), "a": grid(-60, 60)})
    report, _ = compare(tmp_path, *files, *save_samples(tmp_path, inputs))
    rows = rows_of(report)
    assert rows["a"]["total"]["db"] < 10 < rows["y"]["total"]["db"] < 20
    assert first_of(report) == "a"


def test_numbers_at_the_ends_of_their_grid_are_not_clipped(tmp_path):
    model = model_of("g (float[16,8] x) => (float[16,8] y) { y = Softmax(x) }")
    inputs = {"x": 30 * normal(16, 8)}
    files = save_pair(tmp_path, model, {**calibrated(model, inputs), "y": grid(0, 1)})
    assert (
        rows_of(compare(tmp_path, *files, *save_samples(tmp_path, inputs))[0])["y"]["clipped"] == 0
    )


def test_the_other_model_may_have_an_integer_interface(tmp_path, fixed):
    codes = convert_files(tmp_path, *EXAMPLE_FLAGS, "--io", "integer").path
    for first, second in ((fixed, codes), (codes, fixed)):
        report, _ = compare(tmp_path, "--in", first, "--against", second, *INPUTS)
        assert first_of(report) is None and "scores" in rows_of(report)


def test_a_qdq_model_keeps_its_relus_in_float(tmp_path, fixed):
    report, _ = compare(tmp_path, "--in", fixed, *INPUTS)
    assert first_of(report) is None and rows_of(report)["active"]["total"]["db"] > 60
    assert [(row["code"], row["tensor"]) for row in report["diagnostics"]] == [
        ("implied-clamp", "active")
    ]


def test_an_export_agrees_with_its_conversion(tmp_path, fixed):
    for flags in (["--against", fixed], ["--modes", "integer,simulated"]):
        report, process = compare(tmp_path, *EXAMPLE_FLAGS, *INPUTS, *flags)
        assert first_of(report) is None and len(report["tensors"]) >= 8, process.stdout


@pytest.mark.parametrize(("kept", "first"), [(grid(-1, 1), None), (grid(0, 1), "a")])
def test_another_model_may_skip_a_rounding_but_not_a_clamp(tmp_path, kept, first):
    model = model_of("g (float[64] x) => (float[64] y) { a = Tanh(x)  y = Neg(a) }")
    ends = {"x": grid(-3, 3), "y": grid(-1, 1)}
    (tmp_path / "other").mkdir()
    _, other, _, encodings = save_pair(tmp_path / "other", model, ends)
    files = save_pair(tmp_path, model, {**ends, "a": kept})
    report, _ = compare(tmp_path, *files, "--against", other, "--against-encodings", encodings)
    assert first_of(report) == first


def test_names_with_slashes(tmp_path):
    model = model_of('g (float[64] x) => (float[64] y) { "/a/b:0" = Tanh(x)  y = Neg("/a/b:0") }')
    inputs = {"x": normal(64)}
    np.savez(tmp_path / "in.npz", **inputs)
    path = convert(tmp_path, model, calibrated(model, inputs)).path
    for tool in ("snpe", "qnn"):
        dump = Device(path).dump(tmp_path / tool, [inputs], tool)
        flags = ["--in", path, "--inputs", tmp_path / "in.npz", "--device", dump]
        assert "/a/b:0" in rows_of(compare(tmp_path, *flags)[0])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--device", "output"], "--inputs"),
        ([*INPUTS, "--device", "absent"], "cannot read the folder"),
        ([*INPUTS, "--device", "empty"], "no .raw file"),
        ([*INPUTS, "--device", "foreign"], "no file is named after a tensor"),
        ([*INPUTS, "--device", "late"], "Result_7"),
        ([*INPUTS, "--labels", "three.txt"], "3 labels"),
        (["--modes", "float"], "takes two"),
        (["--modes", "float,float"], "twice"),
        (["--modes", "float,device"], "go together"),
        (["--report", "fixed.onnx"], "overwrite"),
    ],
)
def test_wrong_usage(tmp_path, fixed, flags, message):
    shutil.copy(fixed, tmp_path)
    for file in ("foreign/other.raw", "late/Result_7/mixed.raw", "empty/log.txt", "three.txt"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text("1 2 3")
    process = qconv("compare", "--in", "fixed.onnx", *flags, cwd=tmp_path)
    assert process.returncode == 2 and message in process.stderr, process.stderr
