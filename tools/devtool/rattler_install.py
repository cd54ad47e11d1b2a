"""Install conda-forge packages without conda: rattler_install.py PREFIX SPEC..."""

from __future__ import annotations

import asyncio
import os
import sys

import rattler


async def create(prefix: str, specs: list[str]) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
    os._exit(0)  # rattler's worker threads can crash the interpreter as it shuts down
