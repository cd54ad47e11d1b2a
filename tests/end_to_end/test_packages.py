"""The archive and the wheel, as a stranger gets them."""

import re
import sys
import zipfile
from pathlib import Path

import pytest
from support import EXAMPLE_FLAGS, convert_files, qconv, succeed

BUILD_ENVIRONMENT = Path(sys.prefix)
GLIBC = re.compile(r"/(ld-linux.*|lib(c|dl|m|pthread|rt))\.so")


@pytest.fixture(params=["archive", "wheel"])
def installed(request):
    """The command, the program behind it, and the folder of its licences."""
    if request.param == "archive":
        root = request.getfixturevalue("unpacked")
        return root / "bin" / "qconv", root / "bin" / "qconv", root / "share" / "qconv" / "licences"
    venv = request.getfixturevalue("venv")
    package = next(venv.glob("lib/*/site-packages/qconv"))
    return venv / "bin" / "qconv", package / "bin" / "qconv", package / "licences"


def test_it_writes_the_same_bytes_from_another_folder(tmp_path, installed):
    succeed(installed[0], *EXAMPLE_FLAGS, "--out", "packaged.onnx", cwd=tmp_path, env={})
    built = convert_files(tmp_path, *EXAMPLE_FLAGS).assert_verified()
    assert (tmp_path / "packaged.onnx").read_bytes() == built.path.read_bytes()
    assert succeed(installed[0], "--version") == qconv("--version").stdout


def test_it_loads_only_glibc_from_outside(installed):
    """Even where the user's library path offers the same names."""
    environment = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_LIBRARY_PATH": BUILD_ENVIRONMENT / "lib"}
    loaded = re.findall(r"=> (.*) \(", succeed(installed[1], env=environment))
    own = [path for path in loaded if not GLIBC.search(path)]
    assert any("libprotobuf" in path for path in own)
    assert all(Path(path).resolve().is_relative_to(installed[1].parents[1]) for path in own)


def test_it_runs_on_the_oldest_glibc(tmp_path, installed):
    old = next(BUILD_ENVIRONMENT.glob("*/sysroot/lib64"))
    assert (old / "libc-2.28.so").exists()
    loader = [old / "ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", old]
    printed = succeed(
        *loader, installed[1], *EXAMPLE_FLAGS, "--out", tmp_path / "fixed.onnx", env={}
    )
    assert "within tolerance" in printed


def test_the_libraries_bring_their_licences(installed):
    licences = {path.name: list(path.rglob("*")) for path in installed[2].iterdir()}
    linked = {"cli11", "libabseil", "libonnx", "libprotobuf", "libstdcxx", "libzip", "libre2-11"}
    assert linked < licences.keys() and all(licences.values())


def test_the_wheel_says_what_it_needs_and_holds_nothing_of_qualcomms(dist):
    (path,) = dist.glob("qconv-*-py3-none-manylinux_2_28_x86_64.whl")
    with zipfile.ZipFile(path) as wheel:
        names = wheel.namelist()
        metadata = wheel.read(next(name for name in names if name.endswith("/METADATA"))).decode()
    assert re.search(r"Requires-Dist: onnxruntime-qnn\S*; .*extra == .htp.", metadata)
    assert "qconv/py.typed" in names and not [name for name in names if "qnn" in name.lower()]
