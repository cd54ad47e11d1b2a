"""Make the archive and the wheel."""

from __future__ import annotations

import platform
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from tools.devtool.bundle import bundle
from tools.devtool.environment import ROOT
from tools.devtool.process import output_of

MANUAL = ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs", "examples", "patterns")


def as_nobodys(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def make_archive(prefix: Path, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "qconv"
        bundle(prefix, root)
        for name in MANUAL:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, root / "share" / "qconv" / name)
        version = output_of(root / "bin" / "qconv", "--version").split()[-1]
        name = f"qconv-{version}-linux-{platform.machine()}"
        with tarfile.open(folder / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
            archive.add(root, name, filter=as_nobodys)
    return folder / f"{name}.tar.gz"


def package(prefix: Path, folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    print(make_archive(prefix, folder), flush=True)
    command = [
        "python",
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        str(folder),
    ]
    subprocess.run(command, check=True, cwd=ROOT)
    return True
