"""Seeded networks through the whole pipeline, judged by ONNX Runtime."""

import os

import numpy as np
import pytest
from random_graphs import Network
from support import (
    assert_both_forms_agree,
    convert,
    convert_files,
    run,
    run_ort,
    save_pair,
    save_samples,
    sqnr_db,
)

SEEDS = range(int(os.environ.get("QCONV_SEEDS", "60")))
# A wrong rewrite leaves under 15 dB. A right one costs a few roundings, and at 16 bits at worst
# the requantizing of an asymmetric 8-bit weight.
FLOOR_DB = {8: 18, 16: 30}

WHOLE_NORMS = ["--frontend", "ort-qnn"]


def only(outputs):
    (array,) = outputs.values()
    return array


@pytest.mark.parametrize("seed", SEEDS)
def test_export_converts_to_integers_that_match_its_simulation(tmp_path, seed):
    network = Network(seed)
    flags = ["--strict", *save_samples(tmp_path, network.inputs), *WHOLE_NORMS]
    fixed = convert(tmp_path, network.model, network.grids, *flags).assert_verified()
    assert fixed.report["verification"]["float_fallback_ops"] == []
    assert len(fixed.report["ledger"]["entries"]) == len(network.grids)

    simulated = only(run_ort(network.plain_qdq(), network.inputs))
    converted = only(run_ort(fixed.model, network.inputs))
    integers = only(run(tmp_path, ["--in", fixed.path], network.inputs, "integer")[0])
    assert sqnr_db(simulated, converted) > FLOOR_DB[network.bits]
    assert sqnr_db(converted, integers) > {8: 25, 16: 60}[network.bits]

    again = convert_files(tmp_path, "--in", fixed.path, *WHOLE_NORMS, name="again")
    assert again.assert_verified().report["journal"] == []


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_overrides_form_converts_back_to_the_same_results(tmp_path, seed):
    network = Network(seed)
    files = save_pair(tmp_path, network.model, network.grids)
    assert_both_forms_agree(tmp_path, files, [], network.inputs)


@pytest.mark.parametrize("seed", SEEDS[::2])
@pytest.mark.parametrize("target", ["htp-v68", "onnx", "migraphx", "tensorrt"])
def test_other_targets_match_the_simulation_and_are_left_nothing_to_do(tmp_path, seed, target):
    network = Network(seed)
    plain = network.plain_qdq()
    flags = ["--target", target, *(WHOLE_NORMS if target.startswith("htp") else [])]
    fixed = convert(tmp_path, plain, None, *flags).assert_verified()
    expected, actual = (only(run_ort(model, network.inputs)) for model in (plain, fixed.model))
    all_narrow = all(entry["output_dtype"].endswith("8") for entry in network.grids.values())
    if target == "onnx" or (target == "migraphx" and all_narrow):
        np.testing.assert_equal(actual, expected)
    assert sqnr_db(expected, actual) > FLOOR_DB[8]

    again = convert_files(tmp_path, "--in", fixed.path, *flags, name="again")
    assert again.assert_verified().report["journal"] == []


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_plain_qdq_model_converts_too(tmp_path, seed):
    network = Network(seed)
    plain = network.plain_qdq()
    fixed = convert(tmp_path, plain, None).assert_verified()
    assert fixed.report["not_integer"] == []
    expected, actual = (only(run_ort(model, network.inputs)) for model in (plain, fixed.model))
    assert sqnr_db(expected, actual) > FLOOR_DB[network.bits]


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_widening_moves_no_op_into_float(tmp_path, seed):
    network = Network(seed)
    (tmp_path / "wide.yaml").write_text("{version: 1, tensors: [{match: '.*', bits: 16}]}")
    flags = ["--config", tmp_path / "wide.yaml", *save_samples(tmp_path, network.inputs)]
    fixed = convert(tmp_path, network.model, network.grids, *flags)
    assert fixed.assert_verified().report["not_integer"] == []
