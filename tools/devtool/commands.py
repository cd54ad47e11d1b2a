"""The commands of ./dev."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

from tools.devtool.accept import accept, sweep
from tools.devtool.bench import BENCHMARKS, bench
from tools.devtool.build import RELEASE, build
from tools.devtool.environment import ROOT, activate, ensure_environment, write_lock
from tools.devtool.fuzz import fuzz
from tools.devtool.lint import lint, reformat
from tools.devtool.package import package
from tools.devtool.testing import test, test_sanitized


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev")
    add = parser.add_subparsers(dest="command", metavar="COMMAND", required=True).add_parser
    add("build", help="build qconv, as build/release/bin/qconv")
    add("run", help="build qconv, and run it with the arguments that follow")
    testing = add("test", help="build and run every test")
    testing.add_argument("--sanitize", action="store_true", help="under ASan, UBSan and TSan")
    judging = add("accept", help="judge qconv on real exports with the HTP simulator and AIMET")
    judging.add_argument("--quick", action="store_true", help="only the small cases")
    add("sweep", help="try forms of ops on the HTP simulator; see `./dev sweep --help`")
    measuring = add("bench", help="measure speed and memory beside ONNX Runtime and AIMET")
    measuring.add_argument("only", nargs="?", choices=BENCHMARKS)
    fuzzing = add("fuzz", help="run libFuzzer on the readers, under ASan and UBSan")
    fuzzing.add_argument("readers", nargs="*", metavar="READER", help="by default, all")
    fuzzing.add_argument("--seconds", type=int, default=600, help="for each; by default, 600")
    packaging = add("package", help="make the archive and the wheel")
    packaging.add_argument(
        "--out",
        type=Path,
        default=ROOT / "build" / "dist",
        metavar="DIR",
        help="by default, build/dist",
    )
    add("lint", help="check formatting, and run clang-tidy, ruff, mypy and actionlint")
    add("format", help="reformat the C++ and Python files")
    add("lock", help="solve third_party/pins.txt, and write third_party/lock.json")
    return parser


def dispatch(request: argparse.Namespace, arguments: list[str]) -> bool:
    if request.command == "lock":
        return write_lock()
    prefix = ensure_environment()
    activate(prefix)
    if request.command == "test":
        return test_sanitized(prefix) if request.sanitize else test(prefix)
    if request.command == "accept":
        return accept(prefix, request.quick)
    if request.command == "sweep":
        return sweep(prefix, arguments)
    if request.command == "bench":
        return bench(prefix, request.only)
    if request.command == "fuzz":
        return fuzz(prefix, request.readers, request.seconds)
    if request.command == "package":
        return package(prefix, request.out.resolve())
    if request.command == "lint":
        return lint(prefix)
    if request.command == "format":
        return reformat()
    build(prefix, "qconv")
    if request.command == "run":
        os.execv(RELEASE.program("qconv"), ["qconv", *arguments])
    return True


def main(arguments: list[str]) -> int:
    # What follows these two is for another program, --help included.
    passes_on = arguments[:1] in (["run"], ["sweep"])
    request = make_parser().parse_args(arguments[:1] if passes_on else arguments)
    try:
        return 0 if dispatch(request, arguments[1:]) else 1
    except subprocess.CalledProcessError as error:
        print(f"dev: {error.cmd[0]} failed with status {error.returncode}", file=sys.stderr)
        return 1
