"""Gathers samples from an array, a dict or any iterable into one array for each input."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from qconv.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from qconv._files import Arrays, PathLike

UNNAMED = "arr_0"  # as numpy.savez calls it; the program gives it to a model's only input


def as_array(numbers: Any) -> NDArray[Any]:
    """Anything but numbers becomes an array of objects, which is an error only if it is read."""
    import numpy as np

    try:
        return np.asarray(numbers.detach().cpu() if hasattr(numbers, "detach") else numbers)
    except ValueError:
        return np.array(None)


def is_array(thing: object) -> bool:
    return hasattr(thing, "__array__")


def input_names(model: PathLike) -> list[str]:
    try:
        import onnx

        graph = onnx.load(model, load_external_data=False).graph
    except Exception as error:
        raise InputError(f"cannot tell the model's inputs ({error}); give dicts by name") from error
    weights = {weight.name for weight in graph.initializer}
    return [value.name for value in graph.input if value.name not in weights]


def by_name(samples: list[Any], model: PathLike) -> list[Mapping[str, Any]]:
    """A data loader's tuple has the inputs in their order, and then perhaps a label."""
    first = samples[0]
    if all(isinstance(sample, Mapping) and set(sample) == set(first) for sample in samples):
        return samples
    if any(isinstance(sample, Mapping) for sample in samples):
        raise InputError("give each sample as a dict with the same names")
    if not (isinstance(first, Sequence) and len(first) > 0):
        return [{UNNAMED: sample} for sample in samples]
    if isinstance(first[0], Mapping):
        return by_name([sample[0] for sample in samples], model)
    if not is_array(first[0]):
        return [{UNNAMED: sample} for sample in samples]
    names = input_names(model)
    return [dict(zip(names, sample)) for sample in samples]


def has_short_last_batch(parts: list[NDArray[Any]]) -> bool:
    *full, last = (part.shape for part in parts)
    return len(set(full)) == 1 and last[1:] == full[0][1:] and () < last[:1] < full[0][:1]


def joined(samples: list[Mapping[str, Any]], model: PathLike) -> Arrays:
    import numpy as np

    arrays = {}
    for name in samples[0]:
        parts = [as_array(sample[name]) for sample in samples]
        shapes = sorted({part.shape for part in parts})
        if len(shapes) == 1:
            arrays[name] = np.stack(parts)
        elif has_short_last_batch(parts):
            arrays[name] = np.concatenate(parts)[:, np.newaxis]
        elif name == UNNAMED or name in input_names(model):
            raise InputError(f"the samples differ in shape, as {shapes[0]} and {shapes[1]} do")
    return arrays


def copied(sample: Any) -> Any:
    if isinstance(sample, Mapping):
        return {name: as_array(part).copy() for name, part in sample.items()}
    if isinstance(sample, (list, tuple)):
        return [copied(part) for part in sample]
    return as_array(sample).copy() if is_array(sample) else sample


def gather(samples: Any, model: PathLike) -> Mapping[str, Any]:
    if isinstance(samples, Mapping):
        return samples
    if is_array(samples):
        return {UNNAMED: samples}
    # A torch Dataset has only __getitem__.
    if not isinstance(samples, Iterable) and not hasattr(samples, "__getitem__"):
        kind = type(samples).__name__
        raise InputError(f"give samples as a path, an array, a dict or an iterable, not {kind}")
    # A generator may fill one buffer again for each sample.
    listed = [copied(sample) for sample in samples]
    if not listed:
        raise InputError("give one or more samples; a generator can be used only once")
    return joined(by_name(listed, model), model)
