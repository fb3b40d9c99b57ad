"""The layers equal the oracle. tests/cpu holds each instruction set to the same cases."""

from collections import defaultdict
from functools import cache

import numpy as np
import pytest

import halfpixel as hp
import layer_oracle
from halfpixel import _native
from layer_models import layer_cases, unit
from networks import parsed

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


CODES = np.random.default_rng(0).integers(0, 256, (2, 5, 1, 7), np.uint8)


@pytest.mark.parametrize(
    ("operator", "attributes"),
    [
        ("ReduceMean", {"axes": [2, 3], "keepdims": 0}),
        ("Identity", {}),
        ("Flatten", {"axis": 2}),
        ("Squeeze", {"axes": [2]}),
        ("Unsqueeze", {"axes": [0, -1]}),
    ],
)
def test_units_that_the_suite_lacks(operator, attributes):
    model, x = unit(operator, {"X": (CODES, 0.3, 99)}, (0.2, np.int8(-7)), 11, **attributes)
    expected = layer_oracle.run(model, {"X": x})
    np.testing.assert_array_equal(hp.backend.run_model(model, x)[0], expected, strict=True)


def test_each_part_of_a_split_has_its_own_quantizer():
    model = parsed(
        """g (uint8[2, 5, 1, 7] X) => (uint8[2, 2, 1, 7] A, uint8[2, 3, 1, 7] B) {
            x = DequantizeLinear(X, one)
            a, b = Split<axis = 1>(x, lengths)
            A = QuantizeLinear(a, one)
            B = QuantizeLinear(b, two)
        }""",
        one=np.float32(1),
        two=np.float32(2),
        lengths=np.int64([2, 3]),
    )
    first, second = hp.backend.run_model(model, CODES)
    np.testing.assert_array_equal(first, CODES[:, :2])
    np.testing.assert_array_equal(second, np.rint(CODES[:, 2:] / 2))
