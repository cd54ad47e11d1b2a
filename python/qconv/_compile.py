"""Compiles a model into the HTP's context binary, through ONNX Runtime's QNN provider."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from qconv._chips import SHIPPING_MODE, choose_chip
from qconv._dump import check_is_free
from qconv._files import scratch_folder
from qconv._samples import input_names
from qconv._simulate import (
    as_for_the_provider,
    check_is_installed,
    qdq_file,
    read_samples,
    run_process,
)
from qconv.errors import InputError, ModelError

if TYPE_CHECKING:
    from qconv._files import Arrays, ModelProto, PathLike, Samples

LEAST_DB_BETWEEN_MODES = 20


@dataclass
class Compilation:
    """The files were loaded back, and gave what the graph gives, on each sample."""

    target: str
    soc: str
    binary: Path
    wrapper: Path  # an ONNX model of one node, which names the binary
    float_ops: dict[str, int]  # by type
    samples: int


def seeded_sample(model: PathLike) -> Arrays:
    """Integers are 0 or 1, which suits both masks and indices."""
    import numpy as np
    import onnx

    random, sample = np.random.default_rng(0), {}
    names = set(input_names(model))
    graph = onnx.load(model, format="protobuf", load_external_data=False).graph
    for port in (port for port in graph.input if port.name in names):
        shape = [size.dim_value for size in port.type.tensor_type.shape.dim]
        if 0 in shape:
            raise InputError(
                f"{model}: the input '{port.name}' has no fixed size; convert it first"
            )
        dtype = onnx.helper.tensor_dtype_to_np_dtype(port.type.tensor_type.elem_type)
        numbers = random.normal(size=shape) if dtype.kind == "f" else random.integers(2, size=shape)
        sample[port.name] = np.asarray(numbers, dtype)
    return sample


def check_modes_agree(path: PathLike, usual: Arrays, shipped: Arrays) -> None:
    """A fusion that is right at the compiler's default mode may be wrong at the one that ships."""
    import numpy as np

    for name, array in usual.items():
        if array.dtype.kind == "b" or array.dtype.itemsize == 8:
            continue  # a near tie may move an index or a comparison
        numbers = np.nan_to_num(array.astype(float))
        error = np.linalg.norm(np.nan_to_num(shipped[name].astype(float)) - numbers)
        if error > 10 ** (-LEAST_DB_BETWEEN_MODES / 20) * np.linalg.norm(numbers):
            raise ModelError(
                f"{path}: at mode {SHIPPING_MODE} the compiler gives a far different '{name}' "
                "than at its default; convert the model again, with --prove compile"
            )


def compile(
    model: PathLike | ModelProto,
    *,
    soc: str,
    out: PathLike,
    inputs: Samples | None = None,
    channel_last: bool = False,
    timeout: float | None = None,
) -> Compilation:
    """Compile a QDQ model for one chip. `out` is a new or empty folder."""
    chip, folder = choose_chip(None, soc), Path(out).resolve()
    check_is_installed()
    import numpy as np

    check_is_free(folder)
    beside = tempfile.TemporaryDirectory(prefix=".qconv-", dir=folder.parent)
    with scratch_folder() as scratch, beside as drafts:
        path, draft = qdq_file(model, scratch), Path(drafts, "files")
        samples = read_samples(
            path, seeded_sample(path) if inputs is None else inputs, channel_last, scratch
        )
        draft.mkdir()
        wrapper = draft / "model.onnx"
        twin = as_for_the_provider(path, scratch)
        direct = run_process(
            twin,
            samples,
            chip,
            timeout,
            mode=SHIPPING_MODE,
            context=str(wrapper),
        )
        if direct.partitions != 1 or direct.cpu_ops:
            raise ModelError(
                f"{path}: the {chip.name} leaves {', '.join(direct.cpu_ops)} to the CPU, so no "
                f"binary holds the whole model; convert it with --soc {chip.name} "
                "--frontend ort-qnn --strict"
            )
        usual = run_process(twin, samples, chip, timeout).arrays
        check_modes_agree(path, usual, direct.arrays)
        loaded = run_process(wrapper, samples, chip, timeout, mode=SHIPPING_MODE).arrays
        for name, array in direct.arrays.items():
            if not np.array_equal(array, loaded[name], equal_nan=array.dtype.kind == "f"):
                raise ModelError(f"{path}: the binary gives another '{name}' than the graph does")
        (binary,) = (file.name for file in draft.glob("*.bin"))
        draft.replace(folder)
    count = len(next(iter(loaded.values())))
    return Compilation(
        chip.target, chip.name, Path(out, binary), Path(out, wrapper.name), direct.float_ops, count
    )
