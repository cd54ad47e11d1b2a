"""AIMET's exports of real networks and of single layers, in both output forms."""

import htp
import make_layers
import make_models
import onnx
import onnxsim
import pytest
from judging import STRESS_CASES, flags_of, judge, made_by, real_export
from support import assert_both_forms_agree, convert_files

# The reader refuses LPBQ encodings.
REAL = [name for name in make_models.CASES if name != "smollm2_lpbq"]
CONVOLUTIONAL = [name for name in REAL if name.startswith(("resnet", "digits_lite", "digits_mob"))]


def activations(model):
    return {name for node in model.graph.node for name in node.output}


def without_frontend(options):
    """The overrides form is for the SDK's converters."""
    return [] if "--frontend" in options else options


@pytest.mark.parametrize("name", REAL)
def test_real_export(tmp_path, name):
    assert "fails" not in judge(real_export(name), tmp_path)


@pytest.mark.parametrize("name", CONVOLUTIONAL)
def test_overrides_run_in_integers_through_aimets_converter(tmp_path, name):
    assert "fails" not in judge(real_export(name), tmp_path, overrides=True)


@pytest.mark.parametrize("name", REAL)
def test_overrides_of_a_real_export_convert_back_to_the_same_results(tmp_path, name):
    case = real_export(name)
    files, options = flags_of(case)
    inputs = {key: array[0] for key, array in htp.load(case / "inputs.npz").items()}
    assert_both_forms_agree(tmp_path, files, without_frontend(options), inputs)


@pytest.mark.parametrize("case", [*STRESS_CASES, *REAL], ids=lambda c: getattr(c, "name", c))
def test_onnxsim_keeps_every_activation_of_the_overrides_form(tmp_path, case):
    files, options = flags_of(real_export(case) if case in REAL else case)
    options = [] if "migraphx" in options else without_frontend(options)
    fixed = convert_files(tmp_path, *files, *options, "--format", "overrides", "--no-verify")
    simplified, _ = onnxsim.simplify(onnx.load(fixed.path))
    assert activations(simplified) == activations(fixed.model)


@pytest.mark.parametrize("layer", make_layers.IMAGE_LAYERS | make_layers.TOKEN_LAYERS)
def test_layer_in_each_spelling(tmp_path, layer):
    cases = make_layers.folders_of(layer, made_by("make_layers.py", "layers", layer))
    rows = {case.name: judge(case, tmp_path) for case in cases.values()}
    assert {name: row for name, row in rows.items() if "fails" in row} == {}
