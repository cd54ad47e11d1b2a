"""Plugins of YAML, and the flags with which their authors look into the pipeline."""

import shutil

import pytest
import yaml
from support import (
    EXAMPLE_FLAGS,
    ROOT,
    calibrated,
    convert,
    convert_files,
    grid,
    model_of,
    normal,
    qconv,
    run,
    save_pair,
    subcommand,
    validator,
)

EXAMPLES = ROOT / "examples" / "plugins"
RULE = (EXAMPLES / "rules" / "tanh-from-sigmoid.yaml").read_text()
HIT = (EXAMPLES / "cases" / "tanh-from-sigmoid.yaml").read_text()
INPUTS = {"x": normal(64)}


def spelled_tanh(gate="Sigmoid", slope=2.0):
    model = model_of(
        f"""g (float[64] x) => (float[64] z) {{
        a = Mul(x, slope)  b = {gate}(a)  c = Mul(b, two)  y = Sub(c, one)  z = Neg(y) }}""",
        slope=slope,
        one=1.0,
        two=2.0,
    )
    return model, calibrated(model, INPUTS, 8)


def plugin(folder, **files):
    (folder / "my plugin").mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / "my plugin" / f"{name}.yaml").write_text(text)
    return ["--plugin", folder / "my plugin"]


def rule(name, match, replace):
    fields = {"match": match, "replace": replace, "class": "unround", "inner_encodings": "drop"}
    return yaml.safe_dump({"version": 1, "rule": name, "why": "of a test", **fields})


def profile(name, parent):
    return f"version: 1\ntarget: {name}\nextends: {parent}\n"


def test_a_rule_is_applied_journalled_and_counted(tmp_path):
    flags = plugin(tmp_path, tanh=RULE, idle=rule("idle", "y = Cos(x)", "y = Sin(x)"), case=HIT)
    fixed = convert(tmp_path, *spelled_tanh(), *flags, *flags).assert_verified()
    assert fixed.ops == ["Tanh", "Neg"]
    (edit,) = (edit for edit in fixed.report["journal"] if edit["plugin"])
    assert (edit["rule"], edit["plugin"]) == ("tanh-from-sigmoid", f"{flags[1]}/tanh.yaml")
    assert fixed.report["ledger"]["counts"]["dropped"] == 3
    assert "0 edits by the rule 'idle'" in fixed.process.stdout


def test_a_rule_declines_where_it_would_read_what_it_removes(tmp_path):
    flags = plugin(tmp_path, add=rule("add", "y = Sub(x, n)\nn = Neg(z)", "y = Add(x, z)"))
    model = model_of("g (float[64] x) => (float[64] y) { n = Neg(x)  y = Sub(n, n) }")
    fixed = convert(tmp_path, model, {"x": grid(-4, 4)}, *flags, "--target", "onnx")
    assert fixed.assert_verified().ops == ["Neg", "Sub"]
    assert [decline["code"] for decline in fixed.report["declines"]] == ["inner-value-read"]


@pytest.mark.parametrize("target", ["htp-v73", "onnx"])
def test_only_the_rule_that_changes_the_result_is_named(tmp_path, target):
    flags = plugin(tmp_path, tanh=RULE, bad=rule("lose-sign", "y = Neg(x)", "y = Abs(x)"))
    (tmp_path / "fixed.onnx").write_text("old")
    refused = convert(tmp_path, *spelled_tanh(), *flags, "--target", target)
    assert refused.process.returncode == 1 and (tmp_path / "fixed.onnx").read_text() == "old"
    (failure,) = refused.report["verification"]["failures"]
    assert failure["tensor"] == "z" and "the rule 'lose-sign' of" in failure["cause"]
    assert "tanh" not in refused.process.stderr.replace(str(tmp_path), "")
    assert "fault of qconv" not in refused.process.stderr
    convert(tmp_path, *spelled_tanh(), *flags, "--disable-pass", "lose-sign").assert_verified()


@pytest.mark.parametrize("replace", ["y = Neg(x)", "a = Neg(x)\nb = Neg(a)\ny = Neg(b)"])
def test_a_rule_that_never_ends_is_named(tmp_path, replace):
    flags = plugin(tmp_path, endless=rule("endless", "y = Neg(x)", replace))
    process = convert(tmp_path, *spelled_tanh(), *flags).process
    assert process.returncode == 2 and "the rule 'endless'" in process.stderr


def test_a_command_that_does_not_verify_says_so(tmp_path):
    flags = [*save_pair(tmp_path, *spelled_tanh()), *plugin(tmp_path, tanh=RULE)]
    assert "were not verified" in run(tmp_path, flags, INPUTS, "integer")[1].stderr
    assert "were not verified" in qconv("compare", *flags, "--modes", "simulated,integer").stderr


def test_profiles_may_extend_each_other_and_do_not_take_a_chip(tmp_path):
    flags = plugin(tmp_path, a=profile("board", "family"), b=profile("family", "htp-v73"))
    assert (
        convert_files(tmp_path, *EXAMPLE_FLAGS, *flags, "--target", "board").report["target"]
        == "board"
    )
    assert (
        convert_files(tmp_path, *EXAMPLE_FLAGS, *flags, "--soc", "SM8550").report["target"]
        == "htp-v73"
    )
    report, _ = subcommand(tmp_path, "targets", *flags)
    assert [target["name"] for target in report["targets"]][-2:] == ["board", "family"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "it holds no rule and no profile"),
        ({"notes": "todo: more"}, "notes.yaml: it is no rule, profile or case"),
        ({"a": RULE, "b": RULE}, "b.yaml: its name is taken by the rule 'tanh-from-sigmoid'"),
        ({"a": rule("mish", "y = Cos(x)", "y = Sin(x)")}, "taken by a built-in rule"),
        ({"a": RULE.replace("version: 1", "version: 2")}, "a.yaml:1"),
        ({"a": RULE.replace("is_scalar(one", "is_scaler(one")}, "a.yaml:10"),
        ({"a": profile("htp-v73", "onnx")}, "'htp-v73' is already built in"),
        ({"a": profile("a", "b"), "b": profile("b", "a")}, "would extend itself"),
    ],
)
def test_a_faulty_folder_is_refused(tmp_path, files, message):
    refused = convert_files(tmp_path, *EXAMPLE_FLAGS, *plugin(tmp_path, **files))
    assert refused.process.returncode == 2 and message in refused.process.stderr
    assert not refused.path.exists()


def test_no_output_replaces_a_plugin(tmp_path):
    flags = plugin(tmp_path, tanh=RULE)
    for command in (["passes"], [*EXAMPLE_FLAGS, "--out", tmp_path / "fixed.onnx"]):
        assert qconv(*command, *flags, "--report", flags[1] / "tanh.yaml").returncode == 2
    assert (flags[1] / "tanh.yaml").read_text() == RULE


def test_passes_lists_the_order_of_the_journal(tmp_path):
    report, process = subcommand(tmp_path, "passes", *plugin(tmp_path, tanh=RULE))
    names = [row["name"] for row in report["passes"]]
    assert (
        names.index("fold-constants") < names.index("derive-biases") < names.index("check-target")
    )
    assert {
        edit["pass"] for edit in convert_files(tmp_path, *EXAMPLE_FLAGS).report["journal"]
    } < set(names)
    assert report["rules"][-1]["plugin"] in process.stdout


def test_stopping_after_any_edit_gives_the_start_of_the_journal(tmp_path):
    journal = convert_files(tmp_path, *EXAMPLE_FLAGS).report["journal"]
    for count in range(len(journal) + 1):
        stopped = convert_files(tmp_path, *EXAMPLE_FLAGS, "--stop-after-edit", count)
        assert stopped.assert_verified().report["journal"] == journal[:count]
        assert (("partial-pipeline", None) in stopped.codes) == (count < len(journal))
    assert (
        "was not reached"
        in convert_files(tmp_path, *EXAMPLE_FLAGS, "--stop-after-edit", 99).process.stdout
    )


def test_a_disabled_pass_makes_no_edit_and_strict_refuses(tmp_path):
    flags = [*EXAMPLE_FLAGS, "--disable-pass", "absorb-clamps"]
    partial = convert_files(tmp_path, *flags).assert_verified()
    assert "Relu" in partial.ops and ("partial-pipeline", None) in partial.codes
    assert convert_files(tmp_path, *flags, "--strict").process.returncode == 1


def test_print_after_shows_the_graph_and_changes_nothing(tmp_path):
    plain = convert_files(tmp_path, *EXAMPLE_FLAGS, name="plain")
    flags = ["--print-after", "fold-constants", "--print-after", "fuse-matmul-bias"]
    printed = convert_files(tmp_path, *EXAMPLE_FLAGS, *flags)
    before, after = printed.process.stderr.split("# After fuse-matmul-bias: 1 edit")
    assert "MatMul" in before and "MatMul" not in after and "Gemm" in after
    assert printed.path.read_bytes() == plain.path.read_bytes()
    skipped = convert_files(tmp_path, *EXAMPLE_FLAGS, *flags, "--target", "onnx")
    assert "# The pass fuse-matmul-bias did not run" in skipped.process.stderr


@pytest.mark.parametrize(
    ("flag", "name", "message"),
    [
        ("--disable-pass", "fold-constant", "the nearest is 'fold-constants'"),
        ("--print-after", "mish", "is a rule; give apply-rules"),
        ("--explain", "fold-pads", "is a pass"),
        ("--stop-after-edit", "-1", "--stop-after-edit"),
    ],
)
def test_a_wrong_name_is_refused(tmp_path, flag, name, message):
    process = convert_files(tmp_path, *EXAMPLE_FLAGS, flag, name).process
    assert process.returncode == 2 and message in process.stderr


@pytest.mark.parametrize(
    ("spelling", "flags", "said"),
    [
        ({}, [], "was applied 1 time\n"),
        ({"slope": 3.0}, [], "at 'y' [constraint-fails]: is_scalar(two_again, 2) does not hold"),
        ({"gate": "Erf"}, [], "the pattern has gate = Sigmoid(stretched), but 'b' comes from Erf"),
        ({}, ["--disable-pass", "tanh-from-sigmoid"], "it matches, and is not in use"),
        ({}, ["--explain", "softsign"], "ends in Softsign, and the graph has no such node"),
    ],
)
def test_explain_says_why_a_rule_missed(tmp_path, spelling, flags, said):
    flags = [*flags, *plugin(tmp_path, tanh=RULE), "--explain", "tanh-from-sigmoid"]
    assert said in convert(tmp_path, *spelled_tanh(**spelling), *flags).process.stdout


def test_explain_puts_the_nearest_miss_first(tmp_path):
    model = model_of(
        """g (float[4] x) => (float[4] z) {
        far = Neg(x)  a = LeakyRelu<alpha = 0.25>(far)  z = Neg(a) }"""
    )
    flags = plugin(tmp_path, r=rule("r", "y = Neg(a)\na = LeakyRelu<alpha = 0.5>(x)", "y = Abs(x)"))
    report = convert(tmp_path, model, {"x": grid(-1, 1)}, *flags, "--explain", "r").report
    near, far = report["explained_rules"][0]["misses"]
    assert (near["tensor"], far["tensor"], far["code"]) == ("z", "far", "nodes-differ")
    assert "alpha = 0.25, and the pattern has 0.5" in near["reason"]


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        ("", "", 0, "1 passed"),
        ("y = Tanh(x)", "y = Erf(x)", 1, "expected 'y'"),
        ("{b: dropped}", "{}", 1, "the entry b is dropped"),
        ("{b: dropped}", "{b: dropped, bb: kept}", 2, "there is no entry 'bb'"),
        ("[tanh-from-sigmoid]", "[tanh-from-sigmod]", 2, "the nearest is 'tanh-from-sigmoid'"),
        ("expect_ledger", "expect_leger", 2, "expect_leger"),
        ("b: {type: uint8", "b: {type: byte", 2, "'byte' is no type"),
        ("version: 1", "version: 2", 2, "case.yaml:1"),
        ("Sigmoid(a)", "Sigmoid(a", 2, "case.yaml:3"),
    ],
)
def test_a_case_passes_fails_or_is_not_run(tmp_path, old, new, status, said):
    flags = plugin(tmp_path, tanh=RULE, case=HIT.replace(old, new))
    process = qconv("test", *sorted(flags[1].iterdir()), *flags)
    assert process.returncode == status and said in process.stdout


def test_a_case_that_expects_a_wrong_result_still_fails(tmp_path):
    wrong = {"tanh": RULE, "case": HIT}
    flags = plugin(
        tmp_path, **{name: text.replace("Tanh(x)", "Erf(x)") for name, text in wrong.items()}
    )
    process = qconv("test", flags[1], *flags)
    assert process.returncode == 1 and "verification fails at 'y'" in process.stdout


def test_no_case_is_not_a_pass(tmp_path):
    shutil.copy(EXAMPLES / "rules" / "tanh-from-sigmoid.yaml", tmp_path)
    for arguments in ([], [tmp_path], [tmp_path / "absent.yaml"]):
        assert qconv("test", *arguments).returncode == 2


def test_every_case_follows_its_schema():
    schema = validator("case")
    for path in [*(ROOT / "tests" / "cases").rglob("*.yaml"), *(EXAMPLES / "cases").iterdir()]:
        schema.validate(yaml.safe_load(path.read_text()))
