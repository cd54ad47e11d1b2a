"""The packages, and plugins that are built against them, made once for all tests."""

import os
import sys
import tarfile
from pathlib import Path

import pytest
from support import ROOT, succeed

TOOLS = Path(sys.executable).parent
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests that need the packages run in one process, which makes them once."""
    for item in items:
        if {"dist", "installed"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group("packages"))


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    succeed(ROOT / "dev", "package", "--out", folder)
    return folder


@pytest.fixture(scope="session")
def unpacked(dist, tmp_path_factory):
    """The archive's one folder."""
    folder = tmp_path_factory.mktemp("un packed")
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    (root,) = folder.iterdir()
    return root


@pytest.fixture(scope="session")
def venv(dist, tmp_path_factory):
    """An environment with the wheel, beside this one's onnx and onnxruntime."""
    folder = tmp_path_factory.mktemp("venv")
    succeed(sys.executable, "-m", "venv", "--system-site-packages", folder)
    install = ["install", "--no-index", "--no-deps", next(dist.glob("*.whl"))]
    succeed(folder / "bin" / "python", "-m", "pip", *install)
    return folder


def build_plugins(source, folder, c, cxx, installed):
    """find_package is told nothing: it finds qconv by the PATH."""
    settings = {"C_COMPILER": TOOLS / c, "CXX_COMPILER": TOOLS / cxx}
    settings |= {"C_FLAGS": STRICT, "CXX_FLAGS": STRICT}
    flags = [f"-DCMAKE_{name}={value}" for name, value in settings.items()]
    environment = {**os.environ, "PATH": f"{installed / 'bin'}:{os.environ['PATH']}"}
    succeed("cmake", "-S", source, "-B", folder, "-G", "Ninja", *flags, env=environment)
    succeed("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="session")
def example_plugins(venv, tmp_path_factory):
    """By Clang, which did not build qconv, and against the wheel."""
    folder = tmp_path_factory.mktemp("example_plugins")
    cxx = next(TOOLS.glob("clang++-*")).name
    return build_plugins(ROOT / "examples" / "plugins", folder, "clang", cxx, venv)


@pytest.fixture(scope="session")
def plugins(unpacked, tmp_path_factory):
    """Those of tests/plugins, against the archive."""
    folder = tmp_path_factory.mktemp("plugins")
    return build_plugins(ROOT / "tests" / "plugins", folder, "gcc", "g++", unpacked)
