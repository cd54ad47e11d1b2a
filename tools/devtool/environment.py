"""The pinned toolchain and libraries, installed once in the user's cache folder."""

from __future__ import annotations

import fcntl
import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PINS = ROOT / "third_party" / "environment.yml"
RATTLER = "py-rattler==0.25.0"  # the last for Python 3.8; pyproject.toml has the same
END_OF_BUILD_PINS = "# For developers alone"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qconv"


def pinned_packages(to_build_only: bool = False) -> list[str]:
    """Read the pins as plain lines: there is no YAML library before the environment exists."""
    text = PINS.read_text().partition("dependencies:")[2]
    lines = (text.partition(END_OF_BUILD_PINS)[0] if to_build_only else text).splitlines()
    return [line.strip()[2:] for line in lines if line.strip().startswith("- ")]


def install_with_rattler(prefix: Path, packages: list[str]) -> None:
    command = [sys.executable, str(Path(__file__).with_name("rattler_install.py")), str(prefix)]
    if importlib.util.find_spec("rattler"):
        subprocess.run([*command, *packages], check=True)
        return
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", scratch, RATTLER]
        subprocess.run(pip, check=True)
        subprocess.run([*command, *packages], check=True, env={**os.environ, "PYTHONPATH": scratch})


def install(prefix: Path, packages: list[str]) -> None:
    for name in ("micromamba", "mamba", "conda"):
        if installer := shutil.which(name):
            options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
            command = [installer, "create", *options, "--prefix", str(prefix), *packages]
            subprocess.run(command, check=True, stdout=sys.stderr)
            return
    install_with_rattler(prefix, packages)


def installed_packages(prefix: Path) -> list[dict[str, Any]]:
    return [json.loads(path.read_text()) for path in sorted((prefix / "conda-meta").glob("*.json"))]


def keep_licences(prefix: Path) -> None:
    """Copy the licences out of the installer's cache, which the user may empty."""
    for package in installed_packages(prefix):
        for place in ("info", "share"):
            texts = Path(package["extracted_package_dir"]) / place / "licenses"
            if texts.is_dir():
                shutil.copytree(texts, prefix / "licences" / package["name"], dirs_exist_ok=True)


def prefix_for(packages: list[str]) -> Path:
    return cache_folder() / f"env-{hashlib.sha256(' '.join(packages).encode()).hexdigest()[:12]}"


def is_complete(prefix: Path) -> bool:
    return (prefix / ".complete").exists()


def ensure_environment(to_build_only: bool = False) -> Path:
    """Return the environment's folder, which is named after its pins."""
    packages = pinned_packages(to_build_only)
    prefix = prefix_for(packages)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_complete(prefix):
            print(f"Installing the build environment in {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            install(prefix, packages)
            keep_licences(prefix)
            (prefix / ".complete").touch()
    return prefix


def binutil(prefix: Path, name: str) -> Path:
    """The compiler brings these under its target's name only, and the machine may have none."""
    return next((prefix / "bin").glob(f"*-conda-linux-gnu-{name}"))


def activate(prefix: Path) -> None:
    """Put the environment's tools first, for this process and its children."""
    os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"
    os.environ.setdefault("CCACHE_DIR", str(cache_folder() / "ccache"))
    # Relative paths let every checkout share one compile cache.
    os.environ["CCACHE_BASEDIR"] = str(ROOT)
    os.environ["CCACHE_NOHASHDIR"] = "1"
