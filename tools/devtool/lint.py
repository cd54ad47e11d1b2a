"""Formatters and linters. clang-tidy is slow, so its passes are remembered by content."""

from __future__ import annotations

import hashlib
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.devtool.build import JOBS, LINT, configure
from tools.devtool.environment import ROOT, cache_folder
from tools.devtool.process import succeeds

CPP_FOLDERS = ("converter", "examples", "include", "passes", "tests")
# These are built outside the tree, so the compile database lacks them.
PLUGIN_FOLDERS = (ROOT / "examples" / "plugins", ROOT / "tests" / "plugins")
PLUGIN_STANDARDS = {".c": "-std=c11", ".cc": "-std=c++17"}
IGNORE_GCC_FLAGS = ("-Wno-unknown-warning-option", "-Wno-unused-command-line-argument")
PYTHON_SOURCE = ("dev", "tools", "examples", "python")
PYTHON_ALL = (*PYTHON_SOURCE, "tests")
INCLUDE = re.compile(r'^#include ["<]([^">]+)', re.MULTILINE)


def cpp_files(*suffixes: str) -> list[Path]:
    paths = (path for folder in CPP_FOLDERS for path in (ROOT / folder).rglob("*"))
    return sorted(p for p in paths if p.suffix in suffixes and "CMakeFiles" not in p.parts)


def all_cpp_files() -> list[str]:
    return [str(path) for path in cpp_files(".h", ".hpp", ".c", ".cc")]


def plugin_flags(source: Path) -> list[str]:
    """Empty for any other source."""
    if source.parent not in PLUGIN_FOLDERS:
        return []
    return ["--", PLUGIN_STANDARDS[source.suffix], f"-I{ROOT / 'include'}"]


def with_own_headers(source: Path) -> list[Path]:
    found, pending = {source}, [source]
    while pending:
        for name in INCLUDE.findall(pending.pop().read_text()):
            header = ROOT / ("include" if name.startswith("qconv/") else "") / name
            if header.is_file() and header not in found:
                found.add(header)
                pending.append(header)
    return sorted(found)


def tidy_key(source: Path, compile_command: str, prefix: Path) -> str:
    """Hash all that can change the verdict. The environment's name stands for its headers."""
    digest = hashlib.sha256(f"{prefix.name} {compile_command.replace(str(ROOT), '')}".encode())
    settings = [folder / ".clang-tidy" for folder in source.parents]
    for path in with_own_headers(source) + [path for path in settings if path.exists()]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def tidy(source: Path, compile_command: str, prefix: Path) -> bool:
    passed = cache_folder() / "clang-tidy" / tidy_key(source, compile_command, prefix)
    if passed.exists():
        return True
    # CMake leaves the compiler's implicit include folder out of the compile database.
    include = f"--extra-arg=-isystem{prefix / 'include'}"
    command = ["clang-tidy", "--quiet", "-p", str(LINT.folder), include, str(source)]
    command += [f"--extra-arg={flag}" for flag in IGNORE_GCC_FLAGS] + plugin_flags(source)
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    passed.parent.mkdir(parents=True, exist_ok=True)
    passed.touch()
    return True


def tidy_all(prefix: Path) -> bool:
    configure(prefix, LINT)
    subprocess.run(["ninja", "-C", str(LINT.folder), "--quiet", "build.ninja"], check=True)
    database = json.loads((LINT.folder / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in database}
    sources = cpp_files(".c", ".cc")
    commands.update({path: " ".join(plugin_flags(path)) for path in sources if plugin_flags(path)})
    if unbuilt := [str(source) for source in sources if source not in commands]:
        print(f"Not in any CMake target: {', '.join(unbuilt)}")
        return False
    with ThreadPoolExecutor(JOBS) as pool:
        return all(list(pool.map(lambda source: tidy(source, commands[source], prefix), sources)))


def lint(prefix: Path) -> bool:
    results = {
        "clang-format": succeeds("clang-format", "--dry-run", "--Werror", *all_cpp_files()),
        "ruff format": succeeds("ruff", "format", "--quiet", "--diff", *PYTHON_ALL),
        "ruff check": succeeds("ruff", "check", "--quiet", *PYTHON_ALL),
        "mypy": succeeds("mypy", "--no-error-summary", *PYTHON_SOURCE),
        "actionlint": succeeds("actionlint", *map(str, ROOT.glob(".github/workflows/*"))),
        "clang-tidy": tidy_all(prefix),
    }
    for name, passed in results.items():
        print(f"{name}: {'ok' if passed else 'FAILED'}")
    return all(results.values())


def reformat() -> bool:
    cpp = succeeds("clang-format", "-i", *all_cpp_files())
    return succeeds("ruff", "format", "--quiet", *PYTHON_ALL) and cpp
