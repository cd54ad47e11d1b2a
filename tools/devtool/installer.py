"""Write the lock file, or install from it, with py-rattler.

installer.py lock PINS LOCK
installer.py install LOCK PREFIX build|all
"""

from __future__ import annotations

import asyncio
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

import rattler

CHANNEL = "conda-forge"
END_OF_BUILD_PINS = "# For developers alone"
# The lock is solved for the oldest system that qconv supports, and not for the one at hand.
SYSTEM = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}


def specs_in(text: str) -> list[str]:
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def needed_by(specs: list[str], records: list[Any]) -> set[str]:
    """The names of these packages, and of all that they depend on."""
    depends = {record.name.normalized: record.depends for record in records}
    names: set[str] = set()
    pending = list(specs)
    while pending:
        name = re.split(r"[ =<>\[]", pending.pop())[0]
        if name in depends and name not in names:
            names.add(name)
            pending += depends[name]
    return names


async def lock(pins: Path, lock_file: Path) -> None:
    text = pins.read_text()
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), "0")
        for name, version in SYSTEM.items()
    ]
    records = await rattler.solve(
        [CHANNEL], specs_in(text), platforms=["linux-64", "noarch"], virtual_packages=system
    )
    to_build = needed_by(specs_in(text.partition(END_OF_BUILD_PINS)[0]), records)
    packages = [
        {
            "file": f"{record.subdir}/{record.file_name}",
            "builds": record.name.normalized in to_build,
            "noarch": json.loads(record.to_json()).get("noarch"),
            "sha256": record.sha256.hex(),
        }
        for record in sorted(records, key=lambda record: record.file_name)
    ]
    lock_file.write_text("[\n" + ",\n".join(map(json.dumps, packages)) + "\n]\n")


def record_of(package: dict[str, Any]) -> Any:
    subdir, file_name = package["file"].split("/")
    name, version, build = re.sub(r"\.(conda|tar\.bz2)$", "", file_name).rsplit("-", 2)
    sha256 = bytes.fromhex(package["sha256"])
    record = rattler.PackageRecord(
        name, version, build, 0, subdir, noarch=package["noarch"], sha256=sha256
    )
    channel = rattler.Channel(CHANNEL).base_url
    return rattler.RepoDataRecord(record, file_name, channel + package["file"], channel)


async def install(lock_file: Path, prefix: Path, part: str) -> None:
    packages = json.loads(lock_file.read_text())
    records = [record_of(package) for package in packages if package["builds"] or part == "all"]
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    paths = Path(sys.argv[2]), Path(sys.argv[3])
    asyncio.run(lock(*paths) if sys.argv[1] == "lock" else install(*paths, sys.argv[4]))
    os._exit(0)  # rattler's worker threads can crash the interpreter as it shuts down
