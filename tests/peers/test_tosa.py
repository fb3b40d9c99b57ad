"""The `tosa` profile gives the bits of TOSA's reference model."""

import importlib.metadata
from collections import Counter

import numpy as np
import pytest

import halfpixel as hp
from halfpixel.runtimes import Unsupported
from halfpixel.runtimes._layers import Layer
from layer_models import layer_cases

pytestmark = pytest.mark.parametrize("rounding", ["single", "double"])


@pytest.fixture
def tosa(heavy):
    heavy("tosa-tools")
    return importlib.import_module("peers.tosa")


def test_profile_names_the_installed_release(tosa, rounding):
    release = importlib.metadata.version("tosa-tools")
    assert hp.convention(f"tosa:rounding={rounding}").checked_against == [f"tosa-tools {release}"]


def test_layers(tosa, rounding):
    like = hp.convention(f"tosa:rounding={rounding}")
    judged, not_the_answer = Counter(), 0
    for case in (case for seed in range(4, 10) for case in layer_cases(seed)):
        try:
            (ours,) = case.run(1, like)
        except ValueError:
            continue
        try:
            layer = Layer(case, np.int8)
            theirs = tosa.run_layer(layer, rounding)
        except Unsupported:
            continue
        np.testing.assert_array_equal(ours, theirs, case.name, strict=True)
        judged[layer.kind] += 1
        not_the_answer += not np.array_equal(ours, case.first_expected)
    assert all(judged[kind] >= 20 for kind in ("conv", "dense", "mul", "average_pool", "mean"))
    assert not_the_answer >= 100


def test_a_quantizer_of_int32_is_a_rescale(tosa, rounding):
    random = np.random.default_rng(1)
    for scale in np.float32([*2 ** random.uniform(0, 20, 50), *2.0 ** np.arange(12)]):
        sums = np.int32(random.uniform(-150, 150, 5000) * scale)
        ours = hp.quantize_linear(sums, scale, np.int8(-7), like=f"tosa:rounding={rounding}")
        np.testing.assert_array_equal(ours, tosa.rescale(sums, 1 / float(scale), -7, rounding))


@pytest.mark.parametrize("factor", [2, 4, 8])
def test_a_convention_describes_a_resize_and_a_rescale(tosa, rounding, factor):
    x = np.random.default_rng(factor).integers(-128, 128, (1, 9, 13, 3), np.int8)
    size, y_scale = (9 * factor, 13 * factor), np.float32(0.8)
    like = {
        "weight_bits": factor.bit_length(),
        "scaling": "fixed_point",
        "double_rounding": rounding == "double",
        "rounding": "half_away" if rounding == "double" else "half_up",
    }
    ours = hp.resize(
        x, sizes=size, axes=[1, 2], mode="linear", x_scale=1.0, y_scale=y_scale, like=like
    )
    ratio = 1 / (float(y_scale) * (2 * factor) ** 2)
    np.testing.assert_array_equal(
        ours, tosa.rescale(tosa.resize(x, factor, size), ratio, 0, rounding)
    )
