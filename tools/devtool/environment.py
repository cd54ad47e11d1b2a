"""The pinned toolchain and libraries, installed once in the user's cache folder."""

from __future__ import annotations

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PINS = ROOT / "third_party" / "environment.yml"
RATTLER = "py-rattler==0.30.0"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qconv"


def pinned_packages() -> list[str]:
    """Read the pins as plain lines: there is no YAML library before the environment exists."""
    lines = PINS.read_text().partition("dependencies:")[2].splitlines()
    return [line.strip()[2:] for line in lines if line.strip().startswith("- ")]


def install_with_rattler(prefix: Path, packages: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", scratch, RATTLER]
        subprocess.run(pip, check=True)
        script = str(Path(__file__).with_name("rattler_install.py"))
        variables = {**os.environ, "PYTHONPATH": scratch}
        subprocess.run([sys.executable, script, str(prefix), *packages], check=True, env=variables)


def install(prefix: Path, packages: list[str]) -> None:
    for name in ("micromamba", "mamba", "conda"):
        if installer := shutil.which(name):
            options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
            command = [installer, "create", *options, "--prefix", str(prefix), *packages]
            subprocess.run(command, check=True, stdout=sys.stderr)
            return
    install_with_rattler(prefix, packages)


def ensure_environment() -> Path:
    """Return the environment's folder, which is named after its pins."""
    packages = pinned_packages()
    digest = hashlib.sha256("\n".join(packages).encode()).hexdigest()[:12]
    prefix = cache_folder() / f"env-{digest}"
    complete = prefix / ".complete"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Installing the build environment in {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            install(prefix, packages)
            complete.touch()
    return prefix


def activate(prefix: Path) -> None:
    """Put the environment's tools first, for this process and its children."""
    os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"
    os.environ.setdefault("CCACHE_DIR", str(cache_folder() / "ccache"))
    # Relative paths let every checkout share one compile cache.
    os.environ["CCACHE_BASEDIR"] = str(ROOT)
    os.environ["CCACHE_NOHASHDIR"] = "1"
