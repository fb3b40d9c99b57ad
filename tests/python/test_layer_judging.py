"""`explain` and `check` on layers: the planted cause is named, and no false one."""

import json
from itertools import islice

import numpy as np
import pytest

import halfpixel as hp
from halfpixel._cli import execute
from layer_models import LAYERS, layer_cases, saturating_dot, scaled_sums, unit

pytestmark = pytest.mark.usefixtures("cli")
FIXED = {"scaling": "fixed_point", "rounding": "half_up"}


@pytest.mark.parametrize(
    ("like", "family", "verdict", "cause"),
    [
        ({"pair_saturation": "flat"}, "layer_pairs", "wrong", "pair-saturation"),
        ({"accumulator_bits": 16}, "layer_pairs", "wrong", "accumulator-width"),
        ({"bias": "ignores_scale"}, "layer_bias", "wrong", "ignores-bias-scale"),
        ({"pads_with_code_zero": True}, "conv_padding", "wrong", "edge-handling"),
        ({"rounding": "toward_zero"}, "conv_channels", "wrong", "truncation"),
        ({"wraps_first": True}, "layer_pools", "wrong", "overflow"),
        ({"float32_sums": True}, "layer_long_sums", "wrong", "other-precision"),
        ({"scaling": "float32"}, "layer_ties", "allowed", "float-requantization"),
        (FIXED | {"multiplier_bits": 8}, "conv_channels", "allowed", "fixed-point-multiplier"),
        (FIXED | {"double_rounding": True}, "layer_ties", "allowed", "double-rounding"),
    ],
)
def test_a_planted_cause_is_named(like, family, verdict, cause):
    cases = (case for case in layer_cases(seed=3) if family in case.name)
    outputs = ((case, case.run(1, hp.convention(like))[0]) for case in cases)
    telling = list(islice(((c, y) for c, y in outputs if (y != c.first_expected).sum() > 2), 5))
    assert len(telling) >= 3
    for case, y in telling:
        result = hp.explain(case.model, case.inputs, y, threads=1)
        assert (result.verdict, cause in result.causes) == (verdict, True), f"{case.name}\n{result}"


def test_a_fault_with_no_name_gets_no_cause():
    rng = np.random.default_rng(0)
    for case in islice((it for it in layer_cases() if it.first_expected.size > 200), 40):
        y = case.first_expected.copy()
        y.reshape(-1).view(np.uint8)[rng.choice(y.size, 12, replace=False)] ^= 0x14
        result = hp.explain(case.model, case.inputs, y, threads=1)
        if y.dtype.kind != "f":
            assert (result.verdict, result.causes) == ("wrong", ["unexplained"]), case.name


def test_one_step_off_passes_only_beside_a_tie():
    model, x = scaled_sums(range(-60, 60), 0.1)
    (y,) = hp.backend.run_model(model, x)
    beside_a_tie, elsewhere = y.copy(), y.copy()
    beside_a_tie[x == 25] -= 1
    elsewhere[x == 24] += 1
    assert hp.explain(model, x, beside_a_tie).verdict in ("rounding", "allowed")
    assert hp.explain(model, x, elsewhere).verdict == "wrong"


def long_sums(quantized):
    rng = np.random.default_rng(0)
    x, w = rng.integers(0, 256, (16, 4608), np.uint8), rng.integers(-63, 64, (4608, 32), np.int8)
    y = (6000, np.uint8(128)) if quantized else None
    model, _ = unit("MatMul", {"X": (x, 1, 128), "W": (w, 1, 0)}, y)
    return model, x, (x - 128.0) @ w


@pytest.mark.parametrize("offset", [0.25, 1])
def test_a_long_sum_excuses_no_offset(offset):
    model, x, sums = long_sums(quantized=True)
    y = np.clip(np.rint(sums / 6000 + offset) + 128, 0, 255).astype(np.uint8)
    result = hp.explain(model, x, y)
    assert (result.verdict, result.causes) == ("wrong", ["unexplained"])


def test_a_long_float_sum_passes_float32_but_no_gain():
    model, x, sums = long_sums(quantized=False)
    assert hp.explain(model, x, np.nextafter(np.float32(sums), np.float32(0)))
    assert not hp.explain(model, x, np.float32(sums * 1.001))


def test_an_output_of_zeros_is_only_unwritten():
    for case in islice((it for it in layer_cases() if it.first_expected.size > 50), 40):
        result = hp.explain(case.model, case.inputs, np.zeros_like(case.first_expected))
        assert result.causes in (["unwritten-output"], ["unexplained"]), case.name


def test_a_dropped_last_tile_is_unwritten():
    rng = np.random.default_rng(0)
    x, w = rng.integers(0, 256, (40, 9), np.uint8), rng.integers(-60, 60, (9, 16), np.int8)
    model, x = unit("MatMul", {"X": (x, 1, 128), "W": (w, 1, 0)}, (300, np.uint8(128)))
    (y,) = hp.backend.run_model(model, x)
    y[36:] = 0
    assert hp.explain(model, x, y).causes == ["unwritten-output"]


def test_check_finds_the_faults_of_onnxruntime(capfd):
    onnxruntime = pytest.importorskip("onnxruntime")
    model, x = saturating_dot()
    session = onnxruntime.InferenceSession(model.SerializeToString())
    saturates = session.run(None, {"X": x})[0] != -3132

    operators = ",".join(LAYERS)
    assert execute(["check", "onnxruntime", "--operator", operators, "--no-shrink", "--json"]) == 1
    (runtime,) = json.loads(capfd.readouterr().out)["runtimes"]
    causes = [each["causes"] for each in runtime["findings"] for _ in each["cases"]]
    assert ["ignores-bias-scale"] in causes
    assert (["pair-saturation"] in causes) == saturates
    assert causes.count(["unexplained"]) <= 0.05 * len(causes)
