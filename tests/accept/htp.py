"""Run an ONNX model on Qualcomm's HTP simulator and say how it was executed.

    htp.py MODEL.onnx --inputs inputs.npz [--expect expected.npz] [--arch 73] [--save out.npz]

An .npz file holds one array per tensor name, with samples stacked on an extra first axis.
Prints one JSON object. Exit status 0 means: no node left to the CPU, and no op run in float.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

Tensors = dict[str, np.ndarray]

PROVIDER = "QNNExecutionProvider"
QNN_FLOAT_TYPES = {0x216, 0x232}
SOC_MODEL_OF_ARCH = {79: "69"}  # the provider reaches v79 only through a SoC number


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


def summarise_graphs(folder: Path) -> dict[str, Any]:
    """Count the ops in the dumped QNN graphs. Quantize and Dequantize are boundaries, not float work."""
    ops: Counter[str] = Counter()
    float_ops: Counter[str] = Counter()
    dumps = [path for path in folder.glob("*.json") if not path.name.endswith("_tensor_log.json")]
    for dump in dumps:
        graph = json.loads(dump.read_text())["graph"]
        for node in graph["nodes"].values():
            ops[node["type"]] += 1
            tensors = [graph["tensors"].get(name, {}) for name in node["input_names"] + node["output_names"]]
            touches_float = any(tensor.get("data_type") in QNN_FLOAT_TYPES for tensor in tensors)
            if touches_float and node["type"] not in ("Quantize", "Dequantize"):
                float_ops[node["type"]] += 1
    return {"partitions": len(dumps), "float_ops": dict(float_ops), "qnn_ops": dict(ops)}


def count_cpu_nodes(profile: Path) -> dict[str, int]:
    events = json.loads(profile.read_text())
    nodes = {
        e["name"]: e["args"]["op_name"] for e in events if e.get("args", {}).get("provider") == "CPUExecutionProvider"
    }
    return dict(Counter(nodes.values()))


def simulate_here(model: Path, inputs: Tensors, arch: int, folder: Path) -> tuple[dict[str, Any], Tensors]:
    os.environ["ORT_QNN_ENABLE_CPU_BACKEND"] = "1"  # lists a device on x86; backend_path still picks HTP
    import onnxruntime as ort
    import onnxruntime_qnn as qnn

    ort.register_execution_provider_library(PROVIDER, qnn.get_library_path())
    graphs = folder / "graphs"
    graphs.mkdir(parents=True, exist_ok=True)
    options = ort.SessionOptions()
    options.enable_profiling = True
    options.profile_file_prefix = str(folder / "profile")
    chip = {"soc_model": SOC_MODEL_OF_ARCH[arch]} if arch in SOC_MODEL_OF_ARCH else {"htp_arch": str(arch)}
    settings = {
        "backend_path": qnn.get_qnn_htp_path(),
        "offload_graph_io_quantization": "0",
        "dump_json_qnn_graph": "1",
        "json_qnn_graph_dir": str(graphs),
        **chip,
    }
    options.add_provider_for_devices([d for d in ort.get_ep_devices() if d.ep_name == PROVIDER], settings)
    session = ort.InferenceSession(str(model), sess_options=options)
    session.disable_fallback()
    outputs = run_samples(session, inputs)
    cpu_nodes = count_cpu_nodes(Path(session.end_profiling()))
    summary = summarise_graphs(graphs)
    all_integer = summary["partitions"] == 1 and not cpu_nodes and not summary["float_ops"]
    return {"all_integer": all_integer, "cpu_nodes": cpu_nodes, **summary}, outputs


def simulate(model: Path, inputs: Path, arch: int = 73, timeout_s: int = 1200) -> tuple[dict[str, Any], Tensors]:
    """Run in a child process, because the back end can abort on a graph that it dislikes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = [
            sys.executable,
            __file__,
            str(model),
            "--inputs",
            str(inputs),
            "--arch",
            str(arch),
            "--child",
            scratch,
        ]
        try:
            child = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout_s)
        except subprocess.TimeoutExpired:
            return {"all_integer": False, "error": f"no answer in {timeout_s} s"}, {}
        if child.returncode != 0:
            last_line = (child.stderr.strip().splitlines() or [f"exit status {child.returncode}"])[-1]
            return {"all_integer": False, "error": last_line[:400]}, {}
        return json.loads((folder / "verdict.json").read_text()), load(folder / "outputs.npz")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--inputs", type=Path, required=True)
    parser.add_argument("--expect", type=Path, help="outputs to compare with")
    parser.add_argument("--arch", type=int, default=73)
    parser.add_argument("--save", type=Path, help="write the simulator's outputs here")
    parser.add_argument(
        "--child", type=Path, metavar="DIR", help="run in this process; keep the log and the QNN graph in DIR"
    )
    args = parser.parse_args()

    if args.child:
        verdict, outputs = simulate_here(args.model, load(args.inputs), args.arch, args.child)
        (args.child / "verdict.json").write_text(json.dumps(verdict))
        np.savez(args.child / "outputs.npz", **outputs)
        return 0

    verdict, outputs = simulate(args.model, args.inputs, args.arch)
    if outputs:
        verdict["sqnr_db_vs_onnx"] = worst_sqnr_db(run_reference(args.model, load(args.inputs)), outputs)
        if args.expect:
            verdict["sqnr_db_vs_expected"] = worst_sqnr_db(load(args.expect), outputs)
        if args.save:
            np.savez(args.save, **outputs)
    print(json.dumps(verdict))
    return 0 if verdict["all_integer"] else 1


if __name__ == "__main__":
    sys.exit(main())
