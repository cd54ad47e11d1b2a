"""Drive CMake with the environment's compilers."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tools.devtool.environment import ROOT, binutil

JOBS = os.cpu_count() or 1


@dataclass(frozen=True)
class Flavour:
    """One way to compile the project, in a folder of its own."""

    name: str
    sanitizers: str = ""
    unity: bool = True

    @property
    def folder(self) -> Path:
        return ROOT / "build" / self.name

    def program(self, name: str) -> str:
        return str(self.folder / "bin" / name)

    def settings(self, prefix: Path) -> dict[str, object]:
        if not self.sanitizers:
            return {
                "CMAKE_CXX_COMPILER": prefix / "bin" / "g++",
                "CMAKE_CXX_COMPILER_LAUNCHER": prefix / "bin" / "ccache",
                "CMAKE_COMPILE_WARNING_AS_ERROR": "ON",
                "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
            }
        return {
            "CMAKE_CXX_COMPILER": next((prefix / "bin").glob("clang++-*")),
            "CMAKE_BUILD_RPATH": prefix / "lib",
            "QCONV_SANITIZE": self.sanitizers,
        }


RELEASE = Flavour("release")
# Never built. clang-tidy reads each source alone, and so also finds an include that is missing.
LINT = Flavour("lint", unity=False)
ADDRESSES = Flavour("addresses", "address,undefined")
THREADS = Flavour("threads", "thread")


def configure(prefix: Path, flavour: Flavour = RELEASE) -> None:
    folder = flavour.folder
    stamp = folder / "environment.txt"
    if stamp.exists() and stamp.read_text() == str(prefix):
        return
    shutil.rmtree(folder, ignore_errors=True)
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_PREFIX_PATH": prefix,
        "CMAKE_AR": binutil(prefix, "ar"),
        "CMAKE_RANLIB": binutil(prefix, "ranlib"),
        "CMAKE_UNITY_BUILD": flavour.unity,
        **flavour.settings(prefix),
    }
    command = ["cmake", "-S", str(ROOT), "-B", str(folder), "-G", "Ninja", "--log-level=WARNING"]
    command += [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(command, check=True, stdout=sys.stderr)
    stamp.write_text(str(prefix))


def build(prefix: Path, target: str, flavour: Flavour = RELEASE) -> None:
    """Build one target. Progress goes to stderr, so that `./dev run` can be piped."""
    configure(prefix, flavour)
    command = ["cmake", "--build", str(flavour.folder), "--target", target, "--parallel", str(JOBS)]
    subprocess.run(command, check=True, stdout=sys.stderr)
