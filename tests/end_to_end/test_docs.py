"""The manual's commands run, and its tables keep up with the code."""

import json
import re
import shlex
import shutil

import numpy as np
import pytest
import yaml
from dumps import Device, net_json
from support import EXAMPLE, EXAMPLE_FLAGS, ROOT, convert_files, qconv, validator


def read(path):
    return (ROOT / path).read_text()


def test_readme_command_prints_what_the_readme_shows(tmp_path):
    command, shown = re.search(
        r"^\./dev run (.*?)\n.*?```text\n(.*?)```", read("README.md"), re.S | re.M
    ).groups()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").mkdir()
    process = qconv(*shlex.split(command), cwd=tmp_path)
    assert (process.returncode, process.stderr, process.stdout) == (0, "", shown)


def test_the_guides_commands_end_as_it_says(tmp_path):
    """On the example, and a device whose converter misread the scale of 'mixed'."""
    guide = read("docs/wrong-on-the-device.md")
    for name in ("model.onnx", "model.encodings"):
        shutil.copy(EXAMPLE / name, tmp_path)
    shutil.copy(EXAMPLE / "inputs.npz", tmp_path / "in.npz")
    np.savetxt(
        tmp_path / "labels.txt", np.load(EXAMPLE / "expected.npz")["scores"].argmax(-1), "%d"
    )
    (tmp_path / "float.yaml").write_text(re.search(r"```yaml\n(.*?)```", guide, re.S)[1])
    device = Device(convert_files(tmp_path, *EXAMPLE_FLAGS).path)
    (tmp_path / "fixed_net.json").write_text(json.dumps(net_json(device)))
    device.set_operand(device.pairs["mixed"][1], 1, np.float32(1e-3))
    device.dump(tmp_path / "output", [{"image": np.load(EXAMPLE / "inputs.npz")["image"][0]}])

    commands = re.findall(r"^qconv (.*?)(  # exit 1)?$", guide, re.M)
    assert len(commands) == guide.count("\nqconv ") > 8
    for command, fails in commands:
        process = qconv(*shlex.split(command), cwd=tmp_path)
        assert process.returncode == bool(fails), (command, process.stdout, process.stderr)
        assert "--device" not in command or "First divergence: 'mixed'" in process.stdout


@pytest.mark.parametrize(
    ("sources", "pattern", "page"),
    [
        ("converter/base/diagnostic.cc", r'return \{"([a-z-]+)"', "diagnostics"),
        ("passes/builtin.cc", r'\{"([a-z-]+)",', "passes"),
        ("passes/*.cc", r'Decline\([\w.]+,\s+"([a-z-]+)"', "passes"),
        ("converter/match/*.cc", r'(?:NearMiss|near_miss = )\{\s*"([a-z-]+)"', "passes"),
        ("converter/match/vocabulary*.cc", r'\{"(\w+)",', "rules"),
        ("converter/target/profile_reader.cc", r'\{"(\w+)", &', "profiles"),
        ("converter/target/hazards.cc", r'\{"([a-z0-9-]+)",', "profiles"),
        ("patterns/*.yaml", r"\nrule: (.*)", "rules"),
        ("converter/cli/flags.cc", r'"(--[a-z-]+)",', "command-line"),
    ],
)
def test_every_name_is_documented(sources, pattern, page):
    names = {name for path in ROOT.glob(sources) for name in re.findall(pattern, path.read_text())}
    assert names
    assert {name for name in names if f"`{name}" not in read(f"docs/{page}.md")} == set()


@pytest.mark.parametrize(
    ("schema", "files"), [("rule", "patterns"), ("profile", "schemas/targets")]
)
def test_built_in_files_follow_their_schema(schema, files):
    paths = list((ROOT / files).glob("*.yaml"))
    assert paths
    for path in paths:
        validator(schema).validate(yaml.safe_load(path.read_text()))


def test_each_rule_has_a_hit_and_a_near_miss():
    cases = {
        path.stem: yaml.safe_load(path.read_text())["expect"] == "unchanged"
        for path in (ROOT / "tests" / "cases" / "apply-rules").glob("*.yaml")
    }
    for rule in (path.stem for path in (ROOT / "patterns").glob("*.yaml")):
        assert {missed for name, missed in cases.items() if name.startswith(rule)} == {
            True,
            False,
        }, rule


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
