"""Hatchling's hook: builds the program, and puts it and the plugin headers in the wheel."""

from __future__ import annotations

import platform
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tools.devtool import environment
from tools.devtool.bundle import LIBRARIES, LICENCES, OLDEST_GLIBC, bundle


class BundleHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise SystemExit("qconv has no editable install; use `./dev build`, or leave out -e")
        if (sys.platform, platform.machine()) != ("linux", "x86_64"):
            raise SystemExit("qconv's packages are for Linux on x86-64")
        prefix = environment.ensure_environment(to_build_only=True)
        environment.activate(prefix)
        self.scratch = tempfile.TemporaryDirectory()
        root = Path(self.scratch.name)
        bundle(prefix, root)

        inside = {Path("bin"): "bin", LIBRARIES: LIBRARIES, LICENCES: "licences"}
        build_data["force_include"].update({str(root / a): f"qconv/{b}" for a, b in inside.items()})
        # Beside the environment's bin folder, where find_package looks by itself.
        build_data["shared_data"].update({str(root / a): a for a in ("include", "lib/cmake")})
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-manylinux_{}_{}_x86_64".format(*OLDEST_GLIBC)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
