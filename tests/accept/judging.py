"""Where the cases are, and how one is judged."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import score

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("QCONV", str(HERE.parents[1] / "build" / "release" / "bin" / "qconv"))
STRESS_CASES = sorted(spec.parent for spec in (HERE / "cases").glob("*/case.json"))


def made_by(script, folder, *names):
    """Run a script that makes cases. It skips those that exist."""
    out = Path(os.environ["QCONV_EXPORTS"]) / folder
    subprocess.run([sys.executable, HERE / script, out, *names], check=True, capture_output=True)
    return out


def real_export(name):
    return made_by("make_models.py", "models", name) / name


def judge(case, scratch, tool=PROGRAM, overrides=False):
    """The case's figures, with the key "fails" if it falls short."""
    row = {}
    options = argparse.Namespace(overrides=overrides, no_htp=False, predict=False)
    try:
        score.judge(tool, case, scratch, options, row)
    except score.Shortfall as reason:
        row["fails"] = str(reason)
    return row
