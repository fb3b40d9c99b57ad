"""The layers equal the oracle. tests/cpu holds each instruction set to the same cases."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest

import halfpixel as hp
import layer_oracle
from halfpixel import _native
from layer_models import layer_cases, unit

FAMILIES = [name for name, version in _native.family_versions().items() if version == 3]


@cache
def cases_by_family():
    cases = defaultdict(list)
    for case in layer_cases(seed=7):
        cases[case.name.removeprefix("test_").rpartition("_")[0]].append(case)
    return cases


def assert_is_nearest(y, reals):
    for value, real in zip(y.flat, reals.flat, strict=True):
        others = np.nextafter(value, np.array([-np.inf, np.inf], y.dtype))
        assert abs(layer_oracle.exact(value) - real) <= min(abs(layer_oracle.exact(others) - real))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_kernels_and_the_reference_equal_the_oracle(family):
    assert cases_by_family()[family]
    for case in cases_by_family()[family]:
        y, expected = case.first_expected, layer_oracle.run(case.model, dict(case.inputs))
        np.testing.assert_array_equal(case.native().reference()[0], y, case.name, strict=True)
        if expected.dtype == object:
            assert_is_nearest(y, expected)
        else:
            np.testing.assert_array_equal(y, expected, case.name, strict=True)


def test_a_unit_with_no_quantizer_rounds_once_to_float():
    rng = np.random.default_rng(0)
    x, w = rng.integers(0, 256, (9, 70), np.uint8), rng.integers(-127, 128, (70, 11), np.int8)
    bias = rng.integers(-9999, 9999, 11, np.int32)
    model, x = unit("Gemm", {"X": (x, 0.013, 120), "W": (w, 0.007, 0), "B": (bias, 0.3, 0)}, None)
    (y,) = hp.backend.run_model(model, x)
    assert y.dtype == np.float32
    assert_is_nearest(y, layer_oracle.run(model, {"X": x}))
