"""Every #include keeps to the dependency table in CMakeLists.txt."""

import re

from support import ROOT

# The library that owns each folder of third-party headers. abseil is open to all.
OWNERS = {
    "CLI": "CLI11",
    "qconv": "qconv::plugin",
    "google": "protobuf",
    "hwy": "hwy",
    "nlohmann": "nlohmann_json",
    "onnx": "ONNX",
    "rapidjson": "RapidJSON",
    "re2": "re2",
    "simdjson.h": "simdjson",
    "yaml-cpp": "yaml-cpp",
    "zip.h": "LIBZIP",
}


def read_table():
    """Each module's folder, the modules that it uses, and its libraries."""
    table = {}
    for row in re.findall(
        r"^qconv_module\((.*?)\)", (ROOT / "CMakeLists.txt").read_text(), re.S | re.M
    ):
        head, _, libraries = row.partition("LINKS")
        folder, _, uses = head.partition("USES")
        table[folder.split("/")[-1].strip()] = (folder.strip(), uses.split(), libraries)
    return table


TABLE = read_table()


def reachable(module):
    return {module}.union(*(reachable(used) for used in TABLE[module][1]))


def violations(module, file_name, text):
    folders = tuple(f"{TABLE[name][0]}/" for name in reachable(module))
    for header in re.findall(r'^#include ["<](.*)[">]', text, re.M):
        top = header.split("/")[0]
        if top in ("converter", "passes", "tests"):
            is_private = "/internal/" in header and not header.startswith(f"{TABLE[module][0]}/")
            needs_highway = header.endswith("-inl.h") and "hwy" not in TABLE[module][2]
            allowed = header.startswith(folders) and not is_private and not needs_highway
        else:  # a library stays out of public headers, and so out of every other module
            allowed = top not in OWNERS or (
                OWNERS[top] in TABLE[module][2]
                and (file_name.endswith((".cc", "-inl.h")) or "/internal/" in file_name)
            )
        if not allowed:
            yield f"{file_name} includes {header}"


def test_includes_keep_to_the_table():
    found = []
    for module, (folder, _, _) in TABLE.items():
        sources = [*(ROOT / folder).rglob("*.h"), *(ROOT / folder).rglob("*.cc")]
        assert sources, folder
        for path in sources:
            found += violations(module, str(path.relative_to(ROOT)), path.read_text())
    assert found == []


def test_every_folder_is_in_the_table():
    assert {path.name for path in (ROOT / "converter").iterdir() if path.is_dir()} <= set(TABLE)


def test_the_scan_says_no():
    assert list(violations("ir", "a.cc", '#include "converter/ops/registry.h"'))
    assert list(violations("formats", "a.h", '#include "onnx/onnx_pb.h"'))
    assert list(violations("rewrite", "a.cc", '#include "onnx/onnx_pb.h"'))
    assert list(violations("cli", "a.cc", '#include "converter/driver/report/internal/json.h"'))
    assert list(violations("ops", "a.cc", '#include "converter/quant/rounding-inl.h"'))
    assert not list(violations("formats", "a.cc", '#include "onnx/onnx_pb.h"'))


def test_no_pass_calls_another():
    passes = re.findall(r"Status (\w+)\(Rewriter&", (ROOT / "passes" / "builtin.h").read_text())
    assert passes
    for path in (ROOT / "passes").rglob("*.cc"):
        named = [name for name in passes if re.search(rf"\b{name}\(", path.read_text())]
        assert len(named) <= 1, path
