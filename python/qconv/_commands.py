"""The program's commands as functions. Each argument is the flag of the same name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from qconv._files import Scratch, is_path, load_arrays, scratch_folder
from qconv._program import call
from qconv.reports import Checkup, Comparison, Conversion, Run

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from qconv._files import Document, Model, PathLike, Samples

    Shapes = Mapping[str, Sequence[int]]
    Paths = PathLike | Sequence[PathLike]

Mode = Literal["float", "simulated", "integer"]


def listed(paths: Any) -> list[Any]:
    return [paths] if is_path(paths) else list(paths)


def shared_flags(scratch: Scratch, given: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that all four commands have, from a function's arguments by name."""
    model, encodings = scratch.model(given["model"], given["encodings"], given["dummy_input"])
    shapes = (given["input_shapes"] or {}).items()
    return {
        "--in": model,
        "--encodings": encodings,
        "--inputs": scratch.samples(given["inputs"], model),
        "--channel-last": given["channel_last"],
        "--config": scratch.document(given["config"], "config.yaml"),
        "--input-shape": [f"{name}={','.join(map(str, sizes))}" for name, sizes in shapes],
        "--target": given["target"],
        "--soc": given["soc"],
        "--plugin": listed(given["plugins"]),
        "--threads": given["threads"],
        "--report": listed(given["report"]),
    }


def convert(
    model: Model,
    encodings: Document | None = None,
    *,
    out: PathLike,
    inputs: Samples | None = None,
    channel_last: bool = False,
    target: PathLike | None = None,
    soc: str | None = None,
    frontend: str | None = None,
    config: Document | None = None,
    input_shapes: Shapes | None = None,
    format: Literal["qdq", "overrides"] | None = None,
    encodings_version: str | None = None,
    external_data: bool = False,
    io: Literal["float", "integer"] | None = None,
    repair: Literal["masks", "none"] | None = None,
    calibrate: Samples | None = None,
    min_sqnr: float | None = None,
    save_config: PathLike | None = None,
    verify: bool = True,
    prove: Literal["auto", "full", "compile", "off"] | None = None,
    runner: str | None = None,
    reproducer: PathLike | None = None,
    strict: bool = False,
    allow: str | Sequence[str] = (),
    plugins: Paths = (),
    threads: int | None = None,
    report: Paths = (),
    dummy_input: Any = None,
) -> Conversion:
    """Rewrite and verify a model, and write it to `out`. Raises if it is not written."""
    with scratch_folder() as scratch:
        flags = shared_flags(scratch, locals())
        own = {
            "--out": out,
            "--frontend": frontend,
            "--format": format,
            "--encodings-version": encodings_version,
            "--external-data": external_data,
            "--io": io,
            "--repair": repair,
            "--calibrate": scratch.samples(calibrate, flags["--in"], "calibration"),
            "--min-sqnr": min_sqnr,
            "--save-config": save_config,
            "--no-verify": not verify,
            "--prove": prove,
            "--runner": runner,
            "--reproducer": reproducer,
            "--strict": strict,
            "--allow": listed(allow),
        }
        return call(Conversion, [], {**flags, **own}, scratch.folder)


def check(
    model: Model,
    encodings: Document | None = None,
    *,
    inputs: Samples | None = None,
    channel_last: bool = False,
    target: PathLike | None = None,
    soc: str | None = None,
    frontend: str | None = None,
    config: Document | None = None,
    input_shapes: Shapes | None = None,
    strict: bool = False,
    plugins: Paths = (),
    threads: int | None = None,
    report: Paths = (),
    dummy_input: Any = None,
) -> Checkup:
    """Judge a model as it is given. A finding is a result, not an error: see `passed`."""
    with scratch_folder() as scratch:
        flags = {**shared_flags(scratch, locals()), "--frontend": frontend, "--strict": strict}
        return call(Checkup, ["check"], flags, scratch.folder)


def compare(
    model: Model,
    encodings: Document | None = None,
    *,
    inputs: Samples | None = None,
    channel_last: bool = False,
    modes: tuple[Mode, Mode | Literal["device"]] | None = None,
    device: PathLike | None = None,
    against: Model | None = None,
    against_encodings: Document | None = None,
    labels: PathLike | ArrayLike | None = None,
    min_sqnr: float | None = None,
    target: PathLike | None = None,
    soc: str | None = None,
    frontend: str | None = None,
    config: Document | None = None,
    input_shapes: Shapes | None = None,
    plugins: Paths = (),
    threads: int | None = None,
    report: Paths = (),
    dummy_input: Any = None,
) -> Comparison:
    """Compare two runs. A difference is a result, not an error: see `first_divergence`."""
    with scratch_folder() as scratch:
        flags = shared_flags(scratch, locals())
        other, other_encodings = (
            (None, scratch.document(against_encodings, "against.encodings"))
            if against is None
            else scratch.model(against, against_encodings, dummy_input, "against")
        )
        own = {
            "--frontend": frontend,
            "--modes": None if modes is None else ",".join(modes),
            "--device": device,
            "--against": other,
            "--against-encodings": other_encodings,
            "--labels": scratch.labels(labels),
            "--min-sqnr": min_sqnr,
        }
        return call(Comparison, ["compare"], {**flags, **own}, scratch.folder)


def run(
    model: Model,
    encodings: Document | None = None,
    *,
    inputs: Samples,
    outputs: PathLike | None = None,
    mode: Mode | None = None,
    channel_last: bool = False,
    repeat: int | None = None,
    target: PathLike | None = None,
    soc: str | None = None,
    config: Document | None = None,
    input_shapes: Shapes | None = None,
    plugins: Paths = (),
    threads: int | None = None,
    report: Paths = (),
    dummy_input: Any = None,
) -> Run:
    """Run a model, by default in integers. `arrays` of the result has its outputs by name."""
    with scratch_folder() as scratch:
        flags = shared_flags(scratch, locals())
        path = scratch.folder / "outputs.npz" if outputs is None else outputs
        own = {"--outputs": path, "--mode": mode, "--repeat": repeat}
        result = call(Run, ["run"], {**flags, **own}, scratch.folder)
        result.arrays = load_arrays(path)
        return result
