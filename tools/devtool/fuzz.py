"""Run libFuzzer on each of qconv's readers, under ASan and UBSan."""

from __future__ import annotations

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.devtool.build import ADDRESSES, JOBS, build
from tools.devtool.environment import ROOT, cache_folder
from tools.devtool.testing import SANITIZER_OPTIONS

FOLDER = ROOT / "tests" / "fuzz"
# Beside tests/fuzz/seeds, each reader starts from the project's own files of its kind.
MORE_SEEDS = {
    "onnx": ["tests/accept/cases/*/model.onnx"],
    "rules": ["patterns/*.yaml", "targets/*.yaml"],
    "encodings": ["tests/accept/cases/*/model.encodings"],
    "npz": ["tests/accept/cases/*/expected.npz"],
    "net-json": [],
    "input-list": [],
    "labels": [],
    "samples": [],
    "runner": [],
}
LONGEST_INPUT = 8192


def corpus_of(reader: str) -> Path:
    """It is kept, so that each run goes on from the last."""
    corpus = cache_folder() / "fuzz" / reader
    corpus.mkdir(parents=True, exist_ok=True)
    for pattern in [f"tests/fuzz/*/{reader}/*", *MORE_SEEDS[reader]]:
        for seed in ROOT.glob(pattern):
            if seed.stat().st_size <= LONGEST_INPUT:
                shutil.copyfile(seed, corpus / f"{seed.parent.name}-{seed.name}")
    return corpus


def fuzz_reader(reader: str, seconds: int) -> bool:
    found = FOLDER / "found" / reader
    found.mkdir(parents=True, exist_ok=True)
    limits = [f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}", "-timeout=10"]
    limits += ["-malloc_limit_mb=200", f"-artifact_prefix={found}/"]
    command = [ADDRESSES.program("qconv_fuzz"), *limits, str(corpus_of(reader))]
    variables = {**os.environ, **SANITIZER_OPTIONS, "QCONV_READER": reader}
    log = ADDRESSES.folder / f"fuzz-{reader}.log"
    with log.open("w") as output:
        status = subprocess.run(command, env=variables, stderr=output, check=False).returncode
    last_line = log.read_text(errors="replace").splitlines()[-1]
    verdict = last_line if status == 0 else f"FAILED; see {log}, and the new file in {found}"
    print(f"{reader}: {verdict}", flush=True)
    return status == 0


def fuzz(prefix: Path, readers: list[str], seconds: int) -> bool:
    if unknown := set(readers) - set(MORE_SEEDS):
        print(f"There is no reader {min(unknown)}; the readers are {', '.join(MORE_SEEDS)}")
        return False
    build(prefix, "qconv_fuzz", ADDRESSES)
    with ThreadPoolExecutor(JOBS) as pool:
        return all(list(pool.map(lambda name: fuzz_reader(name, seconds), readers or MORE_SEEDS)))
