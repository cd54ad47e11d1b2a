"""Float semantics answer to ONNX's own node cases: each is right, or refused by name."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from support import ROOT, qconv

CASES = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
# ONNX's reference divides by the unrounded output size here, where the spec and ONNX Runtime use
# the real one. ONNX Runtime's own tests leave these two out for that reason.
DISPUTED = {
    "test_resize_downsample_scales_cubic_align_corners",
    "test_resize_downsample_scales_linear_align_corners",
}


def documented_ops():
    section = (ROOT / "docs" / "executor.md").read_text().split("## Ops")[1].split("\n## ")[0]
    rows = [line.split("|")[2] for line in section.splitlines() if line.startswith("| ")][1:]
    return set(re.findall(r"\w+", " ".join(rows)))


def read_arrays(folder, kind, infos):
    """None if NumPy has no native type for one of them."""
    if not all(info.type.HasField("tensor_type") for info in infos):
        return None
    tensors = [onnx.load_tensor(folder / f"{kind}_{i}.pb") for i in range(len(infos))]
    arrays = {info.name: onnx.numpy_helper.to_array(t) for info, t in zip(infos, tensors)}
    return (
        arrays
        if all(a.dtype.isbuiltin == 1 and a.dtype != object for a in arrays.values())
        else None
    )


def judge(case, scratch, ops):
    """Returns the case's ops and "passed", "refused", "skipped", or what went wrong."""
    model = onnx.load(case / "model.onnx")
    graph, too_old = model.graph, model.opset_import[0].version < 7
    used = {node.op_type for node in graph.node}
    inputs = read_arrays(case / "test_data_set_0", "input", graph.input)
    expected = read_arrays(case / "test_data_set_0", "output", graph.output)
    if not inputs or not expected or too_old or not used <= ops or case.name in DISPUTED:
        return used, "skipped"
    given, written = scratch / f"{case.name}_in.npz", scratch / f"{case.name}_out.npz"
    np.savez(given, **inputs)
    files = ["--in", case / "model.onnx", "--inputs", given, "--outputs", written]
    process = qconv("run", *files, "--mode", "float", "--threads", 1)
    if process.returncode == 1 and re.search("not supported|cannot run", process.stderr):
        return used, "refused"
    if process.returncode != 0:
        return used, process.stderr or f"exit status {process.returncode}"
    with np.load(written) as actual:
        for name, array in expected.items():
            if (actual[name].shape, actual[name].dtype) != (array.shape, array.dtype):
                return used, f"{name} is {actual[name].dtype}{actual[name].shape}"
            # The tolerances of ONNX's backend tests, with room for half precision's own step.
            half = array.dtype == np.float16
            if not np.allclose(actual[name], array, 1e-3, 1e-3 if half else 1e-6, equal_nan=True):
                return used, f"{name} differs"
    return used, "passed"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    scratch, ops = tmp_path_factory.mktemp("node_cases"), documented_ops()
    cases = sorted(path.parent for path in CASES.glob("*/model.onnx"))
    with ThreadPoolExecutor() as pool:
        return dict(zip((c.name for c in cases), pool.map(lambda c: judge(c, scratch, ops), cases)))


def test_no_case_is_answered_wrongly(results):
    fine = ("passed", "refused", "skipped")
    assert {name: outcome for name, (_, outcome) in results.items() if outcome not in fine} == {}


def test_each_documented_op_passes_a_case(results):
    covered = set().union(*(used for used, outcome in results.values() if outcome == "passed"))
    assert documented_ops() - covered == set()
