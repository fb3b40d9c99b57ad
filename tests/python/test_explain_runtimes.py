"""Faults that real runtimes have beyond their arithmetic, written out in NumPy, are named."""

import ml_dtypes
import numpy as np
import pytest

import halfpixel as hp

F32 = np.float32
CROP = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"}


def noise(*shape, dtype=F32):
    return np.random.default_rng(1).uniform(1, 255, shape).astype(dtype)


def first_fit(explanation):
    causes = explanation.fits[0].causes if explanation.fits else []
    return explanation.verdict, [cause.attribute or cause.name for cause in causes]


def test_negative_axes_left_alone():
    x = noise(1, 2, 6, 4)
    options = {"mode": "linear", "keep_aspect_ratio_policy": "not_smaller"}
    y = hp.resize(x, sizes=[7], axes=[3], **options)
    explanation = hp.explain_resize(x, y, sizes=[15, 7], axes=[-2, 3], **options)
    assert first_fit(explanation) == ("wrong", ["axes"])
    assert explanation.fits[0].causes[0].value == "[3]"


def test_the_first_two_axes_left_alone_with_more_causes_than_the_search_combines():
    x = noise(1, 9, 11, 3, dtype=np.uint8)
    options = {"mode": "linear", "antialias": True}
    y = hp.resize(x, scales=[1, 1, 0.6, 1], **options, like="tvm")
    explanation = hp.explain_resize(x, y, scales=[1, 0.6, 0.6, 1], **options)
    verdict, causes = first_fit(explanation)
    assert verdict == "wrong"
    assert {"axes", "antialias", "scale-from-sizes", "truncation"} <= set(causes)
    assert not explanation.profiles  # The profile itself refuses the call.


def test_half_pixel_with_the_step_of_align_corners():
    x = noise(1, 1, 5, 9)
    options = {"mode": "linear", "antialias": True, "exclude_outside": True}
    y = hp.resize(x, scales=[1, 1, 3, 0.5], **options)[:, :, :13]  # 12/4 and 4/8.
    call = {"sizes": [1, 1, 13, 5], "coordinate_transformation_mode": "align_corners", **options}
    like = hp.resize(x, **call, like="pytorch")
    np.testing.assert_allclose(like[..., :4], y, rtol=1e-6)
    assert first_fit(hp.explain_resize(x, like, **call)) == (
        "wrong",
        ["coordinate_transformation_mode", "scale-from-sizes"],
    )


def test_a_crop_that_does_not_extrapolate():
    x = noise(9)
    options = {"sizes": [13], "roi": [-0.25, 1.25], "extrapolation_value": -5, **CROP}
    y = np.interp(np.arange(-2, 11), np.arange(9), x).astype(F32)
    assert np.array_equal(hp.resize(x, **options, like={"extrapolates": False}), y)
    assert first_fit(hp.explain_resize(x, y, **options)) == ("wrong", ["edge-handling"])


def test_a_channels_last_crop_extrapolated_as_if_it_were_planar():
    x = noise(2, 6, 7, 3)
    roi = [0, -0.2, 0.4, 0, 1, 0.75, 1.3, 1]
    options = {"sizes": [2, 8, 5, 3], "roi": roi, "extrapolation_value": -5, **CROP}
    outside = hp.resize(x, **options) == -5
    y = hp.resize(x, **options, like={"extrapolates": False})
    y.reshape(2, 3, 8, 5)[outside.transpose(0, 3, 1, 2)] = -5
    explanation = hp.explain_resize(x, y, **options)
    assert first_fit(explanation) == ("wrong", ["edge-handling"])
    assert "NCHW" in str(explanation)


def test_int64_through_int32():
    x = np.random.default_rng(1).integers(-(2**62), 2**62, (4, 5))
    y = hp.resize(x.astype(np.int32), scales=[2, 2]).astype(np.int64)
    assert first_fit(hp.explain_resize(x, y, scales=[2, 2])) == ("wrong", ["overflow"])


@pytest.mark.parametrize("dtype", [F32, np.uint8])
@pytest.mark.parametrize("fill", [0, 205])
@pytest.mark.parametrize("margin", [np.s_[:, -2:], np.s_[:, :, -1:]])
def test_last_rows_or_columns_of_every_plane_unwritten(dtype, fill, margin):
    x = noise(3, 7, 6, dtype=dtype)
    options = {"sizes": [3, 13, 11], "mode": "linear"}
    y = hp.resize(x, **options)
    y[margin] = fill
    assert first_fit(hp.explain_resize(x, y, **options)) == ("wrong", ["unwritten-output"])


def test_a_kernel_that_skips_an_axis_and_leaves_the_rest():
    x = noise(1, 5, 6, 2)
    options = {"sizes": [1, 8, 9, 2], "mode": "cubic"}
    y = np.random.default_rng(2).choice(F32([0, 4e-41, 7e22]), (1, 8, 9, 2))
    y[:, :, :1] = hp.resize(x[:, :, :1], sizes=[1, 8, 1, 2], mode="cubic")
    explanation = hp.explain_resize(x, y, **options)
    assert first_fit(explanation) == ("wrong", ["unwritten-output"])
    assert "axis 2 left as it is" in explanation.fits[0].causes[0].sentence


@pytest.mark.parametrize(
    ("planes", "rows", "source"), [(3, np.s_[-2:], np.s_[2:4]), (1, np.s_[6:7], np.s_[9:10])]
)
def test_rows_from_the_wrong_place_were_written(planes, rows, source):
    x = noise(planes, 7, 4)
    options = {"sizes": [planes, 13, 7], "mode": "linear"}
    y = hp.resize(x, **options)
    y[:, rows] = y[:, source]
    assert hp.explain_resize(x, y, **options).causes == ["unexplained"]


def test_a_bare_cast():
    x = F32([0.7, 1.5, -1.5, -0.7, 40000, 70000.5, -70000, 3e9, -3e9, np.inf, np.nan, 2.5])
    y = np.int16([0, 1, -1, 0, -25536, 4464, -4464, 0, 0, 0, 0, 2])  # As OpenVINO gives.
    like = {"rounding": "toward_zero", "overflow": "int32_wrap"}
    assert np.array_equal(hp.quantize_linear(x, F32(1), np.int16(0), like=like), y)
    explanation = hp.explain_quantize(x, y, F32(1), np.int16(0))
    assert first_fit(explanation) == ("wrong", ["overflow", "truncation"])


def test_adding_a_half_in_float32_before_a_floor():
    x = F32([0.49999997, 0.5, 1.5, 2.5, -0.5, -1.5, -2.3, 7.2])
    y = np.floor(x + F32(0.5)).astype(np.int8)
    assert first_fit(hp.explain_quantize(x, y, F32(1), np.int8(0))) == ("wrong", ["tie-rule"])


@pytest.mark.parametrize(
    ("dtype", "x", "y"),
    [  # As ONNX Runtime gives.
        (ml_dtypes.float8_e4m3fn, [464, 470, 480, -495, 496], [448, np.nan, 448, -448, np.nan]),
        (ml_dtypes.float8_e5m2, [61000, 61440, 65000, 65536], [57344, np.nan, np.nan, np.inf]),
    ],
)
def test_float8_that_overflows_in_the_carry(dtype, x, y):
    arguments = F32(1), np.zeros((), dtype)
    like = hp.quantize_linear(F32(x), *arguments, saturate=False, like="onnxruntime")
    np.testing.assert_array_equal(like.astype(F32), y)
    explanation = hp.explain_quantize(F32(x), like, *arguments, saturate=False)
    assert first_fit(explanation) == ("wrong", ["overflow"])


def test_float8_through_float16_with_nan_clamped():
    dtype, scale = ml_dtypes.float8_e4m3fn, F32(0.3)
    near_ties = np.nextafter(F32([17, 19, 21, 23, 25, 27]), F32([99, 0] * 3))
    x = np.append(np.outer(F32([1, 2, 4]), near_ties) * scale, F32("nan"))
    y = np.nan_to_num(x / scale, nan=-448).astype(np.float16).astype(dtype)
    explanation = hp.explain_quantize(x, y, scale, np.zeros((), dtype))
    assert first_fit(explanation) == ("wrong", ["nan-handling", "other-precision"])


def test_dynamic_quantize_by_reciprocals():
    x = F32([0, 25.5, *(np.arange(255) + 0.5) / 10])
    width = x.max() - x.min()
    scale = width * (1 / F32(255))
    zero = np.rint(-x.min() * (1 / scale))
    y = np.clip(np.rint(x * F32(255) * (1 / width)) + zero, 0, 255).astype(np.uint8)
    explanation = hp.explain_dynamic_quantize(x, y, scale, np.uint8(zero))
    assert first_fit(explanation) == ("wrong", ["reciprocal-scale"])


@pytest.mark.parametrize(
    ("first", "y", "scale", "zero"),
    [
        (np.nan, 0, np.nan, 255),
        (np.nan, 0, np.nan, 0),
        (0, 0, 0, 0),
        (0, 255, 0, 255),
        (0, 0, 1 / 255, 0),
    ],
)
def test_dynamic_quantize_without_a_range(first, y, scale, zero):
    x = noise(40) if np.isnan(first) else np.zeros(40, F32)
    x[0] = first
    y = np.full(40, y, np.uint8)
    explanation = hp.explain_dynamic_quantize(x, y, F32(scale), np.uint8(zero))
    assert explanation.verdict == "wrong"
    assert {cause.name for cause in explanation.fits[0].causes} == {"nan-handling"}


def test_fake_quantize_with_one_level_too_many():
    x, bounds = noise(50), (0, 255, -1, 1)
    explanation = hp.explain_fake_quantize(x, hp.fake_quantize(x, *bounds, 17), *bounds, 16)
    assert first_fit(explanation) == ("wrong", ["levels"])


def test_fake_quantize_that_clamps_to_a_falling_range():
    x = noise(50)
    explanation = hp.explain_fake_quantize(x, np.full(50, -1, F32), 255, 0, -1, 1, 256)
    assert first_fit(explanation) == ("wrong", ["fake-quantize-lowering"])


def test_far_fetched_rivals_do_not_trip_fail_on():
    x, options = np.uint8([0, 1]), {"sizes": [4], "mode": "linear"}
    explanation = hp.explain_resize(x, np.uint8([0, 0, 0, 1]), **options)
    assert explanation.causes == ["truncation"]
    assert not explanation.failures(fail_on=["fixed-point-weights", "fixed-point-coordinate"])


def test_coarse_arithmetic_is_named_where_the_data_tells():
    x, options = noise(40, dtype=np.uint8), {"sizes": [97], "mode": "linear"}
    y = hp.resize(x, **options, like={"phase_bits": 2})
    assert "fixed-point-coordinate" in hp.explain_resize(x, y, **options).causes


def test_one_tie_that_falls_the_other_way_is_allowed_though_some_fixed_step_fits_too():
    x = np.arange(33, dtype=F32).reshape(3, 11)
    options = CROP | {"mode": "nearest", "nearest_mode": "floor"}
    options |= {"sizes": [7, 23], "roi": F32([0, 0.3, 0.6, 1])}
    y = hp.resize(x, **options)
    y[:, -1] -= 1  # As ONNX's reference gives.
    assert first_fit(hp.explain_resize(x, y, **options)) == ("allowed", ["float-coordinate"])


def test_one_nan_from_a_neighbour_of_weight_zero_at_the_border():
    x, options = noise(2, 6), {"sizes": [2, 12], "mode": "linear"}
    x[0, 1] = np.nan
    y = hp.resize(x, **options)
    y[0, 0] = np.nan  # The coordinate -1/4 is raised to 0, so sample 1 has the weight 0.
    explanation = hp.explain_resize(x, y, **options)
    assert (explanation.verdict, explanation.causes) == ("wrong", ["nan-handling"])
