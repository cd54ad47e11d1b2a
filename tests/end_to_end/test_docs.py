"""The manual's commands run, and its tables keep up with the code."""

import re
import shlex

import pytest
import yaml
from support import ROOT, qconv, validator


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
