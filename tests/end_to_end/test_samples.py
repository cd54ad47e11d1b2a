"""Samples and labels as people save them, for each command that takes them."""

import numpy as np
import onnx
import pytest
from support import (
    EXAMPLE,
    EXAMPLE_FLAGS,
    convert_files,
    model_of,
    qconv,
    run,
    save_samples,
    subcommand,
)

IMAGES = np.load(EXAMPLE / "inputs.npz")["image"]


def archive(folder, *unnamed, **named):
    np.savez(folder / "saved.npz", *unnamed, **named)
    return [folder / "saved.npz"]


def lone_array(folder):
    np.save(folder / "saved.npy", IMAGES[:, 0])
    return [folder / "saved.npy"]


def raw_folder(folder, images=IMAGES):
    (folder / "raw").mkdir()
    (folder / "raw" / "notes.txt").write_text("not a sample")
    for number, image in zip((2, 10), images):
        image.tofile(folder / "raw" / f"image {number}.raw")
    return [folder / "raw"]


def input_list(folder):
    raw_folder(folder)
    (folder / "list.txt").write_text("raw/image 2.raw\nraw/image 10.raw\n")
    return [folder / "list.txt"]


FORMS = {
    "no batch axis": lambda folder: archive(folder, image=IMAGES[:, 0]),
    "batches": lambda folder: archive(folder, image=IMAGES[None, :, 0]),
    "unnamed": lambda folder: archive(folder, IMAGES),
    "unused arrays": lambda folder: archive(
        folder, image=IMAGES, names=["a", "b"], notes=np.array({}), waves=[1j]
    ),
    "npy": lone_array,
    "raw folder": raw_folder,
    "channel-last": lambda folder: [
        *raw_folder(folder, IMAGES.transpose(0, 1, 3, 4, 2)),
        "--channel-last",
    ],
    "input list": input_list,
}


def results(folder, samples):
    """Of every command that takes --inputs."""
    folder.mkdir()
    flags = [*EXAMPLE_FLAGS, "--inputs", *samples]
    qconv("run", *flags, "--outputs", folder / "out.npz", check=True)
    qconv("extract", *flags, "--tensor", "scores", "--out", folder / "repro", check=True)
    return [
        np.load(folder / "out.npz")["scores"].tolist(),
        np.load(folder / "repro" / "expected.npz")["scores"].tolist(),
        convert_files(folder, *flags, "--calibrate", samples[0]).report["verification"],
        subcommand(folder, "compare", *flags)[0]["tensors"],
        subcommand(folder, "check", *flags)[0]["findings"],
    ]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_what_a_plain_archive_does(tmp_path, form):
    expected = results(tmp_path / "plain", [EXAMPLE / "inputs.npz"])
    assert results(tmp_path / "other", FORMS[form](tmp_path)) == expected


def test_one_image_without_any_leading_axis(tmp_path):
    bare, whole = (
        run(tmp_path, EXAMPLE_FLAGS, {"image": x}, "integer") for x in (IMAGES[0, 0], IMAGES[0])
    )
    np.testing.assert_equal(bare[0], whole[0])


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda folder: archive(folder, IMAGES, IMAGES), "an unnamed array is ambiguous"),
        (lambda folder: archive(folder, IMAGES.transpose(0, 1, 3, 4, 2)), "to be channel-last"),
        (
            lambda folder: archive(folder, np.stack([IMAGES[0], IMAGES[1] * np.nan])),
            "sample 1 holds a NaN in 'image'",
        ),
        (lambda folder: [folder], "holds no .raw file"),
    ],
)
def test_an_unfit_file_has_its_cause_named(tmp_path, save, message):
    process = convert_files(tmp_path, *EXAMPLE_FLAGS, "--inputs", *save(tmp_path)).process
    assert process.returncode == 2 and message in process.stderr


@pytest.mark.parametrize("path", ["{name}/{i}.raw", "{i}/{name}.raw", "{name}_{i}.bin", "{i}.raw"])
def test_a_folder_for_two_inputs_needs_their_names(tmp_path, path):
    text = "g (float[1] ids, float[1] input_ids) => (float[1] y) { y = Sub(ids, input_ids) }"
    onnx.save(model_of(text), tmp_path / "m.onnx")
    for name, factor in (("ids", 5), ("input_ids", 2)):
        for i in (1, 2):
            file = tmp_path / "raw" / path.format(name=name, i=i)
            file.parent.mkdir(parents=True, exist_ok=True)
            np.float32([factor * i]).tofile(file)
    flags = ["--in", "m.onnx", "--inputs", "raw", "--outputs", "out.npz", "--mode", "float"]
    process = qconv("run", *flags, cwd=tmp_path)
    if "name" in path:
        assert np.load(tmp_path / "out.npz")["y"].tolist() == [[3], [6]]
    else:
        assert process.returncode == 2 and "ambiguous which input '1.raw'" in process.stderr


def test_floats_for_an_integer_input_are_quantized(tmp_path):
    fixed = convert_files(tmp_path, *EXAMPLE_FLAGS, "--io", "integer")
    port, files = fixed.report["integer_io"][0], ["--in", fixed.path]
    codes = (np.rint(IMAGES / np.float32(port["scale"])) + port["zero_point"]).clip(0, 65535)
    expected, _ = run(tmp_path, files, {"image": codes.astype(np.uint16)}, "integer")
    np.testing.assert_equal(run(tmp_path, files, {"image": IMAGES}, "integer")[0], expected)
    samples = save_samples(tmp_path, {"image": codes})
    process = qconv("run", *files, *samples, "--outputs", tmp_path / "out.npz")
    assert process.returncode == 2 and "may be codes or real numbers" in process.stderr


@pytest.mark.parametrize("options", [{}, {"header": "class"}, {"fmt": "%d", "newline": ","}])
def test_labels_as_savetxt_writes_them(tmp_path, options):
    scores = np.load(EXAMPLE / "expected.npz")["scores"]
    flags = [*EXAMPLE_FLAGS, "--inputs", EXAMPLE / "inputs.npz", "--labels", tmp_path / "labels"]
    np.savetxt(tmp_path / "labels", [scores[0].argmax(), scores[1].argmin()], **options)
    assert subcommand(tmp_path, "compare", *flags)[0]["subject"]["top1"] == 0.5
    np.savetxt(tmp_path / "labels", [0, scores.shape[-1]], **options)
    process = qconv("compare", *flags)
    assert process.returncode == 2 and f"the last class is {scores.shape[-1] - 1}" in process.stderr
