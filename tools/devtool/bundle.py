"""Install qconv into a folder that runs anywhere: its libraries and their licences go with it."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from tools.devtool.build import RELEASE, build
from tools.devtool.environment import binutil, installed_packages
from tools.devtool.process import output_of

OLDEST_GLIBC = (2, 28)
LIBRARIES = Path("lib/qconv")
LICENCES = Path("share/qconv/licences")
# glibc's own, which every machine has.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|rt))\.so\.\d+")
# Compiled in, so no library file leads to them.
HEADER_PACKAGES = ("cli11", "libhwy", "nlohmann_json", "rapidjson")
# GCC's libraries bring only the text of their exception to this licence.
GPL = "binutils_impl_*/COPYING3"


def needed_libraries(binary: Path, prefix: Path) -> set[str]:
    names: set[str] = set()
    pending = [binary]
    while pending:
        for name in output_of("patchelf", "--print-needed", pending.pop()).split():
            if name not in names and not SYSTEM_LIBRARY.fullmatch(name):
                names.add(name)
                pending.append(prefix / "lib" / name)
    return names


def newest_glibc(binary: Path, prefix: Path) -> tuple[int, ...]:
    listing = output_of(binutil(prefix, "readelf"), "--version-info", binary)
    versions = re.findall(r"\bGLIBC_([\d.]+)", listing)
    return max((tuple(map(int, version.split("."))) for version in versions), default=())


def relocate(binary: Path, search_path: str, prefix: Path) -> None:
    if (needed := newest_glibc(binary, prefix)) > OLDEST_GLIBC:
        raise SystemExit(f"{binary.name} needs glibc {needed}, above {OLDEST_GLIBC}")
    output_of(binutil(prefix, "strip"), "--strip-unneeded", binary)
    # Unlike a RUNPATH, this wins over the LD_LIBRARY_PATH that the vendor's SDK sets.
    output_of("patchelf", "--force-rpath", "--set-rpath", search_path, binary)


def copy_licences(libraries: set[str], prefix: Path, folder: Path) -> None:
    owners = {file: p["name"] for p in installed_packages(prefix) for file in p["files"]}
    files = [(prefix / "lib" / name).resolve().relative_to(prefix.resolve()) for name in libraries]
    for package in {*HEADER_PACKAGES, *(owners[str(file)] for file in files)}:
        shutil.copytree(prefix / "licences" / package, folder / package)
    for package in ("libgcc", "libstdcxx"):
        shutil.copy(next((prefix / "licences").glob(GPL)), folder / package)


def bundle(prefix: Path, folder: Path) -> None:
    build(prefix, "qconv")
    output_of("cmake", "--install", RELEASE.folder, "--prefix", folder)
    program = folder / "bin" / "qconv"
    libraries = needed_libraries(program, prefix)
    (folder / LIBRARIES).mkdir()
    for name in libraries:
        shutil.copy(prefix / "lib" / name, folder / LIBRARIES)
        relocate(folder / LIBRARIES / name, "$ORIGIN", prefix)
    relocate(program, f"$ORIGIN/../{LIBRARIES}", prefix)
    copy_licences(libraries, prefix, folder / LICENCES)
