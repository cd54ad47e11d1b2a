"""Run an ONNX model on Qualcomm's HTP simulator and say how it was executed.

An .npz file holds one array per tensor name, with samples stacked on an extra first axis.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "python"))

import qconv

# The package in the source tree has no program beside it.
BUILT = Path(__file__).resolve().parents[2] / "build" / "release" / "bin" / "qconv"
qconv._program.PROGRAM = Path(os.environ.get("QCONV", BUILT))

Tensors = dict[str, np.ndarray]


def sqnr_db(expected: np.ndarray, actual: np.ndarray) -> float:
    """Signal-to-noise ratio, capped at 200 dB; -200 for a wrong shape or a non-finite result."""
    if expected.shape != actual.shape or not np.isfinite(actual).all():
        return -200.0
    signal = float(np.sum(expected.astype(np.float64) ** 2))
    noise = float(np.sum((expected.astype(np.float64) - actual) ** 2))
    if noise == 0.0:
        return 200.0
    return round(float(np.clip(10 * np.log10(max(signal, 1e-300) / noise), -200, 200)), 1)


def worst_sqnr_db(expected: Tensors, actual: Tensors) -> float:
    return min(sqnr_db(value, actual[name]) if name in actual else -200.0 for name, value in expected.items())


def load(path: Path) -> Tensors:
    with np.load(path) as archive:
        return dict(archive)


def run_samples(session: Any, inputs: Tensors) -> Tensors:
    names = [output.name for output in session.get_outputs()]
    count = len(next(iter(inputs.values())))
    runs = [session.run(None, {name: np.asarray(value[i]) for name, value in inputs.items()}) for i in range(count)]
    return {name: np.stack([run[i] for run in runs]) for i, name in enumerate(names)}


def run_reference(model: Path, inputs: Tensors) -> Tensors:
    """The ONNX standard's answer: ONNX Runtime with every optimisation off."""
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    return run_samples(ort.InferenceSession(str(model), options, providers=["CPUExecutionProvider"]), inputs)


def simulate(model: Path, inputs: Path, arch: int = 73, timeout_s: int = 1200) -> tuple[dict[str, Any], Tensors]:
    """A model that the back end refuses, or aborts on, is a verdict too."""
    try:
        result = qconv.simulate(model, inputs=inputs, target=f"htp-v{arch}", timeout=timeout_s)
    except qconv.ModelError as error:
        return {"all_integer": False, "error": str(error)[-400:]}, {}
    counts = {"cpu_nodes": result.cpu_ops, "float_ops": result.float_ops, "qnn_ops": result.htp_ops}
    return {"all_integer": result.all_integer, "partitions": result.partitions, **counts}, result.arrays
