"""The pinned toolchain and libraries, installed once in the user's cache folder."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PINS = ROOT / "third_party" / "pins.txt"
LOCK = ROOT / "third_party" / "lock.json"
INSTALLER = Path(__file__).with_name("installer.py")
RATTLER = "py-rattler==0.25.0"  # the last for Python 3.8; pyproject.toml has the same


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qconv"


def run_installer(*arguments: str | Path) -> None:
    """For pip's build, which has py-rattler among its requirements."""
    subprocess.run([sys.executable, INSTALLER, *arguments], check=True)


def fetch_and_run_installer(*arguments: str | Path) -> None:
    """For ./dev, which asks for nothing but Python and its pip."""
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", scratch, RATTLER]
        subprocess.run(pip, check=True)
        variables = {**os.environ, "PYTHONPATH": scratch}
        subprocess.run([sys.executable, INSTALLER, *arguments], check=True, env=variables)


def write_lock() -> bool:
    fetch_and_run_installer("lock", PINS, LOCK)
    return True


def installed_packages(prefix: Path) -> list[dict[str, Any]]:
    return [json.loads(path.read_text()) for path in sorted((prefix / "conda-meta").glob("*.json"))]


def keep_licences(prefix: Path) -> None:
    """Copy the licences out of the installer's cache, which the user may empty."""
    for package in installed_packages(prefix):
        for place in ("info", "share"):
            texts = Path(package["extracted_package_dir"]) / place / "licenses"
            if texts.is_dir():
                shutil.copytree(texts, prefix / "licences" / package["name"], dirs_exist_ok=True)


def ensure_environment(to_build_only: bool = False) -> Path:
    """Return the environment's folder, which is named after the lock file.

    pip installs the part that builds, and ./dev adds the rest to the same folder. So the two share
    one toolchain, one build folder and one compile cache.
    """
    prefix = cache_folder() / f"env-{hashlib.sha256(LOCK.read_bytes()).hexdigest()[:12]}"
    part = "build" if to_build_only else "all"
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not any((prefix / f".has-{name}").exists() for name in (part, "all")):
            print(f"Installing the build environment in {prefix}", file=sys.stderr)
            installer = run_installer if to_build_only else fetch_and_run_installer
            installer("install", LOCK, prefix, part)
            keep_licences(prefix)
            (prefix / f".has-{part}").touch()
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
