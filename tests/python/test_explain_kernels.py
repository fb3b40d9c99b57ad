"""Everyday faults, written as a kernel would have them, are named and reproduced."""

import itertools

import numpy as np
import pytest

import halfpixel as hp

F32 = np.float32
SCALE = F32(0.05)
ZERO = np.int8(3)
NEAREST = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric"}


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def reals():
    random = np.random.default_rng(2)
    on_thresholds = (random.integers(-150, 150, 500) + 0.5) * SCALE
    return np.concatenate([on_thresholds, random.normal(size=2000) * 3]).astype(F32)


def int8(values):
    return np.clip(values, -128, 127).astype(np.int8)


def through_half(values):
    return values.astype(np.float16).astype(F32)


def words(explanation):
    return " ".join(str(explanation).split())


def picked(x, sizes, rounding):
    for axis, (n, m) in enumerate(zip(x.shape, sizes, strict=True)):
        x = x.take(np.minimum(rounding(np.arange(m) * n / m).astype(int), n - 1), axis)
    return x


@pytest.mark.parametrize("sizes", [(90, 122), (30, 122), (30, 40), (135, 122), (18, 61)])
def test_nearest_by_rint_is_a_tie_rule(sizes):
    x = noise(45, 61)
    y = picked(x, sizes, np.rint)
    explanation = hp.explain_resize(x, y, sizes=sizes, **NEAREST)
    assert (explanation.verdict, explanation.causes[0]) == ("wrong", "tie-rule")
    assert "float-coordinate" not in explanation.causes
    like = {"nearest_ties": "half_even"}
    assert np.array_equal(hp.resize(x, sizes=sizes, **NEAREST, like=like), y)


def test_nearest_by_round_is_a_tie_rule_or_another_mode():
    x = noise(45, 61)
    y = picked(x, (30, 61), lambda c: np.floor(c + 0.5))
    explanation = hp.explain_resize(x, y, sizes=y.shape, **NEAREST)
    assert explanation.verdict == "wrong"
    assert list(explanation.causes[:2]) == ["other-attribute", "tie-rule"]


def test_floats_are_not_blamed_for_a_tie_that_they_hold_exactly():
    x = noise(45, 61)
    y = hp.resize(x, sizes=[30, 61], **NEAREST)
    for row in (3, 9, 11, 23):
        y[row] = x[(3 * row + 1) // 2]
    explanation = hp.explain_resize(x, y, sizes=y.shape, **NEAREST)
    assert (explanation.verdict, list(explanation.causes)) == ("wrong", ["unexplained"])


def test_a_rounded_scale_may_still_move_the_ties_of_a_short_step():
    moved = 0
    lengths = [(45, 30), (70, 40), (110, 40), (100, 40), (130, 40), (70, 10), (90, 120)]
    modes = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
    for (n, m), mode in itertools.product(lengths, modes):
        options = {"sizes": [m], "nearest_mode": mode, **NEAREST}
        x = np.arange(n, dtype=F32)
        for precision in ("float32", "float64"):
            for formula in ("divide", "reciprocal"):
                like = {"coordinate_precision": precision, "coordinate_formula": formula}
                explanation = hp.explain_resize(x, hp.resize(x, **options, like=like), **options)
                assert explanation.verdict in ("exact", "allowed"), explanation
                moved += explanation.verdict == "allowed"
    assert moved > 0


@pytest.mark.parametrize(
    ("kernel", "like", "causes"),
    [
        (
            lambda x: int8(np.rint((x.astype(float) * float(F32(1) / SCALE) + 3).astype(F32))),
            {"zero_point": "fused", "reciprocal_scale": True},
            {"zero-point-before-rounding", "reciprocal-scale"},
        ),
        (
            lambda x: int8(np.trunc(x / SCALE + F32(0.5)) + 3),
            {"rounding": "toward_zero", "plus_half": True},
            {"truncation"},
        ),
        (
            lambda x: int8(np.rint(x / SCALE)) + ZERO,
            {"clamps_first": True, "overflow": "wrap"},
            {"saturation-range", "overflow"},
        ),
        (
            lambda x: int8(int8(np.rint(x / SCALE)).astype(int) + 3),
            {"clamps_first": True},
            {"saturation-range"},
        ),
        (
            lambda x: int8(np.rint(through_half(x) / SCALE) + 3),
            {"reals_stored_as": "float16"},
            {"other-precision"},
        ),
    ],
)
def test_quantizers(kernel, like, causes):
    x = reals()
    assert np.array_equal(hp.quantize_linear(x, SCALE, ZERO, like=like), kernel(x))
    explanation = hp.explain_quantize(x, kernel(x), SCALE, ZERO)
    assert (explanation.verdict, set(explanation.causes)) == ("wrong", causes)


def test_adding_a_half_to_positive_values_is_only_a_tie_rule():
    x = np.abs(reals())
    y = int8(np.trunc(x / SCALE + F32(0.5)) + 3)
    explanation = hp.explain_quantize(x, y, SCALE, ZERO)
    assert explanation.causes[0] == "tie-rule"
    assert "truncation" not in explanation.causes


def test_a_signed_resize_that_adds_a_half_and_casts():
    x = noise(15, 21).view(np.int8)
    options = {"sizes": [34, 47], "mode": "linear"}
    y = int8(np.trunc(hp.resize(x.astype(F32), **options) + F32(0.5)))
    explanation = hp.explain_resize(x, y, **options)
    assert explanation.causes[0] == "truncation"
    assert "(int)(v + 0.5f)" in words(explanation)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_dequantizers(dtype):
    codes = np.arange(256).astype(dtype)
    zero = dtype(3)
    wrapped = hp.explain_dequantize(codes, (codes - zero).astype(F32) * SCALE, SCALE, zero)
    assert (wrapped.verdict, list(wrapped.causes)) == ("wrong", ["overflow"])
    y = through_half((codes.astype(F32) - 3) * SCALE)
    narrowed = hp.explain_dequantize(codes, y, SCALE, zero)
    assert (narrowed.verdict, list(narrowed.causes)) == ("allowed", ["other-precision"])
    assert "passed through float16" in words(narrowed)


@pytest.mark.parametrize("dtype", [np.uint8, F32])
def test_scaled_or_swapped_channels_are_not_garbage(dtype):
    x = noise(4, 15, 21).astype(dtype)
    options = {"sizes": [4, 34, 47], "mode": "linear"}
    answer = hp.resize(x, **options)
    scaled = (answer * F32([1, 1, 0.8, 0.3])[:, None, None]).astype(dtype)
    assert hp.explain_resize(x, scaled, **options).causes == ["unexplained"]
    for y in (answer[[0, 2, 1, 3]], answer[[0, 1, 2, 0]]):
        assert hp.explain_resize(x, y, **options).causes == ["wrong-plane"]


def test_differences_beside_an_unwritten_stretch_are_counted():
    x = noise(3, 15, 21)
    options = {"sizes": [3, 30, 42], "mode": "linear"}
    answer = hp.resize(x, **options)
    y = hp.resize(x, **options, like={"rounding": "floor"})
    others = np.count_nonzero(y[:2] != answer[:2])
    y[2] = answer[2] = 0
    assert f"Elsewhere {others} elements differ too" in words(hp.explain_resize(x, y, **options))
    clean = hp.explain_resize(x, answer, **options)
    assert list(clean.causes) == ["unwritten-output"]
    assert "Elsewhere" not in words(clean)
