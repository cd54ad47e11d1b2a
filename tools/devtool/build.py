"""Drive CMake with the environment's compiler."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tools.devtool.environment import ROOT

BUILD = ROOT / "build" / "release"
PROGRAM = BUILD / "bin" / "qconv"
JOBS = os.cpu_count() or 1


def configure(prefix: Path) -> None:
    stamp = BUILD / "environment.txt"
    if stamp.exists() and stamp.read_text() == str(prefix):
        return
    shutil.rmtree(BUILD, ignore_errors=True)
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_PREFIX_PATH": prefix,
        "CMAKE_CXX_COMPILER": prefix / "bin" / "g++",
        "CMAKE_CXX_COMPILER_LAUNCHER": prefix / "bin" / "ccache",
        "CMAKE_COMPILE_WARNING_AS_ERROR": "ON",
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
    }
    command = ["cmake", "-S", str(ROOT), "-B", str(BUILD), "-G", "Ninja", "--log-level=WARNING"]
    command += [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(command, check=True, stdout=sys.stderr)
    stamp.write_text(str(prefix))


def build(prefix: Path, target: str) -> None:
    """Build one target. Progress goes to stderr, so that `./dev run` can be piped."""
    configure(prefix)
    command = ["cmake", "--build", str(BUILD), "--target", target, "--parallel", str(JOBS)]
    subprocess.run(command, check=True, stdout=sys.stderr)
