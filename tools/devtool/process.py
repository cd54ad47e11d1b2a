"""Run other programs."""

from __future__ import annotations

import subprocess
from pathlib import Path

from tools.devtool.environment import ROOT


def succeeds(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
