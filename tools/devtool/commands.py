"""usage: ./dev COMMAND

build        build qconv, as build/release/bin/qconv
run ARGS...  build qconv and run it with these arguments
test         build and run every test
accept       judge qconv on real exports with the HTP simulator and AIMET, and print the table;
             with --quick, only the small cases on the simulator
bench        measure the executor's speed and memory beside ONNX Runtime
lint         check formatting, and run clang-tidy, ruff and mypy
format       reformat the C++ and Python files
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from tools.devtool.accept import accept, bench
from tools.devtool.build import BUILD, PROGRAM, build
from tools.devtool.environment import activate, ensure_environment
from tools.devtool.lint import lint, reformat, succeeds

COMMANDS = ("build", "run", "test", "accept", "bench", "lint", "format")
USAGE_ERROR = 2


def test(prefix: Path) -> bool:
    build(prefix, "all")
    unit = succeeds(str(BUILD / "bin" / "qconv_tests"), "--gtest_brief=1")
    return succeeds("python", "-m", "pytest", "-q", "tests/end_to_end") and unit


def dispatch(command: str, arguments: list[str]) -> bool:
    prefix = ensure_environment()
    activate(prefix)
    if command == "test":
        return test(prefix)
    if command == "accept":
        return accept(prefix, quick=bool(arguments))
    if command == "bench":
        return bench(prefix)
    if command == "lint":
        return lint(prefix)
    if command == "format":
        return reformat()
    build(prefix, "qconv")
    if command == "run":
        os.execv(PROGRAM, ["qconv", *arguments])
    return True


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    takes_the_rest = arguments[:1] == ["run"] or arguments == ["accept", "--quick"]
    if not arguments or arguments[0] not in COMMANDS or (arguments[1:] and not takes_the_rest):
        print(__doc__, file=sys.stderr)
        return USAGE_ERROR
    try:
        return 0 if dispatch(arguments[0], arguments[1:]) else 1
    except subprocess.CalledProcessError as error:
        print(f"dev: {error.cmd[0]} failed with status {error.returncode}", file=sys.stderr)
        return 1
