"""Convert each case with qconv and judge the result with ONNX Runtime and the HTP simulator.

    score.py QCONV CASES_DIR... [--only NAME...] [--no-htp] [--overrides] [--predict] [--json OUT]

QCONV is the program, or the word "peer" for AIMET's own converter (a QDQ input it leaves as it is).
A case is a folder: model.onnx, model.encodings (unless the model is QDQ), inputs.npz, expected.npz and case.json.
A case passes when:
  converts     the converter exits 0, and ONNX's full checker accepts its output, with input and output names unchanged
  verified     its report has verification.verdict "identical" or "within_tolerance", and verification.unchecked 0
  onnx         unoptimised ONNX Runtime reaches the case's min_sqnr_db against expected.npz, or the case's "reference"
  htp          the simulator reaches it too, in integers throughout if the case says all_integer
  signed       for migraphx and tensorrt instead: no uint8 is left, and min_bypass_db is reached with the Q/DQ pairs
               that feed no Conv, Gemm or MatMul taken out, as those runtimes may do
  predict      (with --predict) `qconv run` is as close to the simulator as ONNX Runtime is, less 3 dB, or within 60 dB
With --overrides, meant for convolutional models, qconv writes a float model and encodings. Each activation must have
an entry unless a fused activation alone reads it, and what is judged is AIMET's conversion of that pair.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import onnx

import htp

Row = dict[str, Any]

CALL_TIMEOUT_S = 1200
PREDICTION_SLACK_DB = 3.0
PREDICTION_ENOUGH_DB = 60.0
FUSED_ACTIVATIONS = {"Relu", "Clip"}


class Shortfall(Exception):
    """The case fails, for the reason given."""


def call(command: list[str]) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=CALL_TIMEOUT_S)
    except subprocess.TimeoutExpired as error:
        raise Shortfall(f"no answer in {CALL_TIMEOUT_S} s") from error
    if done.returncode != 0:
        last_line = ((done.stderr or done.stdout).strip().splitlines() or [""])[-1]
        raise Shortfall(f"exit {done.returncode}: {last_line[:160]}")


def convert_with_peer(model: Path, out: Path) -> Path:
    encodings = model.with_suffix(".encodings")
    if not encodings.exists():
        return model
    call([sys.executable, str(Path(__file__).with_name("peer_convert.py")), str(model), str(encodings), str(out)])
    return out


def convert(tool: str, model: Path, args: list[str], scratch: Path, overrides: bool) -> Path:
    out, report, encodings = scratch / "fixed.onnx", scratch / "report.json", model.with_suffix(".encodings")
    if tool == "peer":
        return convert_with_peer(model, out)
    pair = ["--encodings", str(encodings)] if encodings.exists() else []
    form = ["--format", "overrides"] if overrides else []
    call([tool, "--in", str(model), *pair, "--out", str(out), "--report", str(report), *form, *args])
    verification = json.loads(report.read_text()).get("verification", {}) if report.exists() else {}
    verdict, unchecked = verification.get("verdict"), verification.get("unchecked")
    if verdict not in ("identical", "within_tolerance") or unchecked != 0:
        raise Shortfall(f"not verified: verdict {verdict}, unchecked {unchecked}")
    if not overrides:
        return out
    check_coverage(out)
    return convert_with_peer(out, scratch / "qdq.onnx")


def check_coverage(model: Path) -> None:
    """AIMET's converter fills some holes by itself, so look for them first."""
    graph = onnx.shape_inference.infer_shapes(onnx.load(str(model))).graph
    entries = json.loads(model.with_suffix(".encodings").read_text())["activation_encodings"]
    named = set(entries) if isinstance(entries, dict) else {entry["name"] for entry in entries}
    constants = {tensor.name for tensor in graph.initializer}
    for value in (*graph.input, *graph.value_info, *graph.output):
        readers = [node.op_type for node in graph.node if value.name in node.input]
        fused = len(readers) == 1 and readers[0] in FUSED_ACTIVATIONS
        if (
            value.type.tensor_type.elem_type == onnx.TensorProto.FLOAT
            and not fused
            and value.name not in named | constants
        ):
            raise Shortfall(f"no entry for {value.name}")


def target_of(spec: Row) -> str:
    args = spec.get("args", [])
    return str(args[args.index("--target") + 1]) if "--target" in args else f"htp-v{spec.get('arch', 73)}"


def interface_outputs(model: Path) -> list[str]:
    return [value.name for value in onnx.load(str(model), load_external_data=False).graph.output]


def run_checked(model: Path, inputs: htp.Tensors) -> htp.Tensors:
    try:
        onnx.checker.check_model(str(model), full_check=True)
        return htp.run_reference(model, inputs)
    except Exception as error:  # both libraries raise many unrelated types
        raise Shortfall(f"invalid output: {' '.join(str(error).split())[:160]}") from error


def judge(tool: str, case: Path, scratch: Path, options: argparse.Namespace, row: Row) -> None:
    spec = json.loads((case / "case.json").read_text())
    target, floor = target_of(spec), spec["min_sqnr_db"]
    args = [arg.replace("{case}", str(case)) for arg in spec.get("args", [])]
    args += [] if "--target" in args else ["--target", target]
    model = convert(tool, case / "model.onnx", args, scratch, options.overrides)
    inputs, expected = htp.load(case / "inputs.npz"), htp.load(case / spec.get("reference", "expected.npz"))
    reference = run_checked(model, inputs)
    if set(reference) != set(interface_outputs(case / "model.onnx")):
        raise Shortfall("the outputs' names changed")
    row.update(floor=floor, onnx=htp.worst_sqnr_db(expected, reference))
    if row["onnx"] < floor:
        raise Shortfall("ONNX Runtime is below the floor")
    if target in ("migraphx", "tensorrt"):
        check_signed_only(model)
        if "min_bypass_db" in spec:
            row["bypass"] = htp.worst_sqnr_db(
                expected, run_checked(bypass_pairs(model, scratch / "bypass.onnx"), inputs)
            )
            if row["bypass"] < spec["min_bypass_db"]:
                raise Shortfall("a clamp is lost when Q/DQ pairs are taken out")
    if options.no_htp or not target.startswith("htp"):
        return

    verdict, device = htp.simulate(model, case / "inputs.npz", int(target.removeprefix("htp-v")))
    if "error" in verdict:
        raise Shortfall(f"simulator: {verdict['error'][-160:]}")
    row.update(htp=htp.worst_sqnr_db(expected, device), all_integer=verdict["all_integer"])
    if spec.get("all_integer", True) and not verdict["all_integer"]:
        where = f"CPU {verdict['cpu_nodes']}, float {verdict['float_ops']}"
        raise Shortfall(f"not all integer: {verdict['partitions']} partitions, {where}")
    if row["htp"] < floor:
        raise Shortfall("the simulator is below the floor")
    if options.predict:
        predicted = scratch / "predicted.npz"
        call(
            [
                tool,
                "run",
                "--in",
                str(model),
                "--target",
                target,
                "--inputs",
                str(case / "inputs.npz"),
                "--outputs",
                str(predicted),
            ]
        )
        row["predict"] = htp.worst_sqnr_db(device, htp.load(predicted))
        if row["predict"] < min(htp.worst_sqnr_db(device, reference) - PREDICTION_SLACK_DB, PREDICTION_ENOUGH_DB):
            raise Shortfall("qconv run is further from the simulator than ONNX Runtime is")


def check_signed_only(model: Path) -> None:
    graph = onnx.shape_inference.infer_shapes(onnx.load(str(model))).graph
    types = [value.type.tensor_type.elem_type for value in graph.value_info] + [t.data_type for t in graph.initializer]
    if onnx.TensorProto.UINT8 in types:
        raise Shortfall("uint8 tensors remain")


def bypass_pairs(model: Path, out: Path) -> Path:
    """Let every op without an integer kernel read the float tensor from before the Q/DQ pair."""
    proto = onnx.load(str(model))
    quantized = {node.output[0]: node.input[0] for node in proto.graph.node if node.op_type == "QuantizeLinear"}
    before = {
        node.output[0]: quantized[node.input[0]]
        for node in proto.graph.node
        if node.op_type == "DequantizeLinear" and node.input[0] in quantized
    }
    for node in proto.graph.node:
        if node.op_type not in ("Conv", "Gemm", "MatMul"):
            node.input[:] = [before.get(name, name) for name in node.input]
    onnx.save(proto, str(out))
    return out


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tool")
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--only", nargs="+", default=[""], help="cases whose names contain one of these")
    parser.add_argument("--no-htp", action="store_true", help="skip the simulator")
    parser.add_argument("--overrides", action="store_true", help="judge the float model and encodings")
    parser.add_argument("--predict", action="store_true", help="also judge `qconv run`")
    parser.add_argument("--json", type=Path, help="write the rows here")
    options = parser.parse_args()

    cases = [spec.parent for folder in options.folders for spec in sorted(folder.resolve().glob("*/case.json"))]
    rows: dict[str, Row] = {}
    for case in (case for case in cases if any(part in case.name for part in options.only)):
        name = str(case) if case.name in rows else case.name  # two folders may hold the same name
        row: Row = rows.setdefault(name, {})
        with tempfile.TemporaryDirectory() as scratch:
            try:
                judge(options.tool, case, Path(scratch), options, row)
            except Shortfall as reason:
                row["fails"] = str(reason)
        figures = " ".join(f"{key}={value}" for key, value in row.items() if key != "fails")
        print(f"{'FAIL' if 'fails' in row else 'ok  '} {name:40} {figures} {row.get('fails', '')}", flush=True)
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1))
    failed = sum("fails" in row for row in rows.values())
    print(f"{len(rows) - failed} passed, {failed} failed")
    return 1 if failed or not rows else 0


if __name__ == "__main__":
    sys.exit(main())
