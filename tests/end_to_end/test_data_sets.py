"""`qconv run` on input lists and on many samples."""

import os
import resource
from functools import partial

import numpy as np
import onnx
import pytest
from support import EXAMPLE, EXAMPLE_FLAGS, model_of, normal, qconv, run

IMAGES = np.load(EXAMPLE / "inputs.npz")["image"]
TWO_INPUTS = """g (float[2] "my x", int64[2] "in/ids") => (float[2] y) {
  c = Cast<to = 1>("in/ids")
  y = Add("my x", c)
}"""


def run_list(folder, text, *flags, encoding="utf-8", cwd=None):
    (folder / "list.txt").write_bytes(text.encode(encoding))
    files = ["--inputs", folder / "list.txt", "--outputs", folder / "listed.npz"]
    return qconv("run", *flags, *files, cwd=cwd)


@pytest.fixture
def two_inputs(tmp_path):
    onnx.save(model_of(TWO_INPUTS), tmp_path / "two.onnx")
    np.float32([0.5, 1.5]).tofile(tmp_path / "x.raw")
    np.float32([0.5, 1.5]).tofile(tmp_path / "дом x.raw")
    for dtype in ("float32", "int32", "int64"):
        np.array([7, -3], dtype).tofile(tmp_path / f"{dtype}.raw")
    return ["--in", tmp_path / "two.onnx", "--mode", "float"]


@pytest.mark.parametrize("channel_last", [False, True])
def test_raw_images_give_what_their_arrays_do(tmp_path, channel_last):
    for i, image in enumerate(IMAGES):
        (image.transpose(0, 2, 3, 1) if channel_last else image).tofile(tmp_path / f"{i}.raw")
    text = "#scores\n%scores\n" + "\n".join(f"{i}.raw" for i in range(len(IMAGES)))
    process = run_list(tmp_path, text, *EXAMPLE_FLAGS, *["--channel-last"] * channel_last)
    assert ("give --channel-last" in process.stdout) != channel_last
    expected, _ = run(tmp_path, EXAMPLE_FLAGS, {"image": IMAGES}, "integer")
    np.testing.assert_array_equal(np.load(tmp_path / "listed.npz")["scores"], expected["scores"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("x.raw float32.raw", "utf-8"),
        ("x.raw\tint32.raw\r\n\r\n", "utf-8-sig"),
        ("in/ids:=int64.raw my x:=дом x.raw\r", "utf-16"),
        ('  my_x := "дом x.raw"  in_ids:=int32.raw \n', "utf-8"),
    ],
)
def test_lines_as_people_write_them(tmp_path, two_inputs, text, encoding):
    process = run_list(tmp_path, text, *two_inputs, encoding=encoding, cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    assert np.load(tmp_path / "listed.npz")["y"].tolist() == [[7.5, -1.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "lists no samples"),
        ("x.raw int32.raw\nx.raw", "line 2: it names 1 file, but the model takes 2 inputs"),
        ("my x:=x.raw", "no file for the input 'in/ids'"),
        ("my x:=x.raw mask:=x.raw", "'mask' is not an input"),
        ("my x:=x.raw my x:=x.raw", "given twice"),
        ("x.raw gone.raw", "line 1: gone.raw: cannot open"),
        ("int64.raw int64.raw", "it has 16 bytes, but the model takes [2]"),
        ("x.raw x.raw", "neither whole float32 numbers"),
        ("\0\1\2", "neither an .npz, an .npy nor an input list"),
    ],
)
def test_bad_lists_are_refused(tmp_path, two_inputs, text, message):
    process = run_list(tmp_path, text, *two_inputs)
    assert (process.returncode, (tmp_path / "listed.npz").exists()) == (2, False)
    assert message in process.stderr


def test_a_raw_file_is_never_overwritten(tmp_path, two_inputs):
    (tmp_path / "list.txt").write_text("x.raw int32.raw")
    files = ["--inputs", tmp_path / "list.txt", "--outputs", tmp_path / "x.raw"]
    assert "would overwrite" in qconv("run", *two_inputs, *files).stderr


def test_damage_in_the_last_sample_leaves_no_output(tmp_path):
    np.savez(tmp_path / "in.npz", image=IMAGES)
    whole = (tmp_path / "in.npz").read_bytes()
    (tmp_path / "in.npz").write_bytes(whole.replace(IMAGES[-1].tobytes(), IMAGES[0].tobytes()))
    files = ["--inputs", tmp_path / "in.npz", "--outputs", tmp_path / "out.npz"]
    process = qconv("run", *EXAMPLE_FLAGS, *files)
    assert (process.returncode, (tmp_path / "out.npz").exists()) == (2, False)
    assert "CRC" in process.stderr


@pytest.mark.skipif("QCONV_SANITIZED" in os.environ, reason="ASan needs more than the limit")
def test_samples_stream_through_less_memory_than_they_fill(tmp_path):
    size, limit = 2**18, 96 * 2**20
    onnx.save(
        model_of(f"g (float[{size}] x) => (float[{size}] y) {{ y = Identity(x) }}"),
        tmp_path / "m.onnx",
    )
    samples = normal(size) + np.arange(128, dtype=np.float32)[:, None]
    assert samples.nbytes > limit
    np.savez(tmp_path / "in.npz", x=samples)
    flags = [
        "--in",
        "m.onnx",
        "--inputs",
        "in.npz",
        "--outputs",
        "out.npz",
        "--mode",
        "float",
        "--threads",
        "1",
    ]
    restrict = partial(resource.setrlimit, resource.RLIMIT_DATA, (limit, limit))
    process = qconv("run", *flags, cwd=tmp_path, preexec_fn=restrict)
    assert process.returncode == 0, process.stderr
    assert np.array_equal(np.load(tmp_path / "out.npz")["y"], samples)
