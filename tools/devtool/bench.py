"""Run the benchmarks, whose baselines are among the judges."""

from __future__ import annotations

from pathlib import Path

from tools.devtool.accept import ensure_full_judges
from tools.devtool.build import build
from tools.devtool.environment import ROOT
from tools.devtool.process import succeeds

BENCHMARKS = ("executor", "conversion", "device")


def bench(prefix: Path, only: str | None) -> bool:
    build(prefix, "qconv")
    build(prefix, "qconv_peak")
    python = ensure_full_judges(prefix)
    scripts = [ROOT / "tests" / "bench" / f"{name}.py" for name in ([only] if only else BENCHMARKS)]
    results = [succeeds(python, str(script)) for script in scripts]
    return all(results)
