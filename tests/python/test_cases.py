"""Small inputs on which some runtime has gone wrong, with their right values."""

import numpy as np
import pytest
from onnx.helper import make_node

import halfpixel as hp
from halfpixel import backend
from models import model_of, resize_model

ASYMMETRIC = {"coordinate_transformation_mode": "asymmetric"}
ALIGN_CORNERS = {"coordinate_transformation_mode": "align_corners"}


def through_a_model(x, **options):
    return backend.run_model(resize_model(**options), [x])[0]


@pytest.fixture(params=[hp.resize, through_a_model], ids=["call", "model"])
def resize(request):
    return request.param


def floats(values):
    return np.array(values, np.float32)


def ramp(length):
    return floats(range(length))


CASES = {
    "uint8 rounds and does not truncate": (
        np.array([[0, 1], [1, 0]], np.uint8),
        {"scales": [5, 5], "mode": "linear"},
        [[0] * 5 + [1] * 5] * 5 + [[1] * 5 + [0] * 5] * 5,
    ),
    "round_prefer_floor sends a half down": (ramp(2), {"sizes": [4], **ASYMMETRIC}, [0, 0, 1, 1]),
    "round_prefer_ceil sends a third down": (
        ramp(3),
        {"sizes": [9], "nearest_mode": "round_prefer_ceil", **ASYMMETRIC},
        [0, 0, 1, 1, 1, 2, 2, 2, 2],
    ),
    "a whole coordinate is not floored away": (
        ramp(14),
        {"sizes": [2], "nearest_mode": "floor", **ASYMMETRIC},
        [0, 7],
    ),
    "a coordinate at a tie": (
        ramp(20),
        {"sizes": [6], "nearest_mode": "round_prefer_ceil"},
        [1, 5, 8, 11, 15, 18],
    ),
    "a scale is read as a fraction": (
        ramp(10),
        {"scales": floats([0.6]), "nearest_mode": "floor", **ASYMMETRIC},
        [0, 1, 3, 5, 6, 8],
    ),
    "align_corners divides by the whole length": (
        floats([1, 2, 3, 4]),
        {"scales": [0.6], "mode": "linear", **ALIGN_CORNERS},
        [1, 4],
    ),
    "and so does a crop": (
        floats([0, 10, 20, 30, 40]),
        {
            "scales": [0.7],
            "mode": "linear",
            "roi": [0.25, 1],
            "coordinate_transformation_mode": "tf_crop_and_resize",
        },
        [10, 25, 40],
    ),
    "the same shape is not a copy": (
        floats([0, 10, 20, 30]),
        {"scales": [1.2], "mode": "linear"},
        [0, 7.5, 95 / 6, 145 / 6],
    ),
    "one output under pytorch_half_pixel": (
        floats([1, 2, 3, 4]),
        {"sizes": [1], "mode": "cubic", "coordinate_transformation_mode": "pytorch_half_pixel"},
        [1],
    ),
    "ties go to even": (
        np.array([0, 1, 2, 3], np.uint8),
        {"sizes": [7], "mode": "linear", **ALIGN_CORNERS},
        [0, 0, 1, 2, 2, 2, 3],
    ),
    "white stays white": (
        np.full((7, 7), 255, np.uint8),
        {"sizes": [23, 23], "mode": "linear"},
        np.full((23, 23), 255),
    ),
    "cubic saturates": (
        np.array([0, 0, 255, 255], np.uint8),
        {"sizes": [8], "mode": "cubic"},
        [0, 0, 0, 58, 197, 255, 255, 255],
    ),
    "antialias keeps a negative int8": (
        np.full((9, 9), -100, np.int8),
        {"sizes": [4, 4], "mode": "linear", "antialias": 1},
        np.full((4, 4), -100),
    ),
    "a crop under an aspect ratio policy": (
        ramp(12).reshape(3, 4) + 1,
        {
            "sizes": [2, 2],
            "roi": [0, 0, 1, 1],
            "keep_aspect_ratio_policy": "not_larger",
            "coordinate_transformation_mode": "tf_crop_and_resize",
        },
        [[1, 4], [9, 12]],
    ),
    "nearest copies an infinity": (
        floats([1, np.inf, 3]),
        {"scales": [2]},
        [1, 1, np.inf, np.inf, 3, 3],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_whole_output(resize, name):
    x, options, expected = CASES[name]
    np.testing.assert_array_equal(resize(x, **options), np.array(expected, x.dtype), strict=True)


def test_a_scale_that_is_not_whole_is_not_recomputed_from_the_sizes(resize):
    x, scales = ramp(9).reshape(1, 1, 3, 3), [1, 1, 2.5, 2.5]
    y = resize(x, scales=scales, nearest_mode="floor")
    assert y[0, 0, 0].tolist() == [0, 0, 0, 0, 1, 1, 2]
    y = resize(x, scales=scales, mode="linear")
    np.testing.assert_array_equal(y[0, 0, 0], floats([0, 0.1, 0.5, 0.9, 1.3, 1.7, 2]))


def test_sizes_from_a_constant_may_enlarge_the_channels():
    nodes = [
        make_node("Constant", [], ["sizes"], value_ints=[1, 2, 2, 1]),
        make_node("Resize", ["X", "", "", "sizes"], ["Y"], mode="linear"),
    ]
    (y,) = backend.run_model(model_of(nodes, opset=16), [floats([[[[1]]]])])
    np.testing.assert_array_equal(y, np.ones((1, 2, 2, 1), np.float32), strict=True)


def test_three_axes_at_once(resize):
    y = resize(ramp(32).reshape(1, 2, 4, 4), sizes=[1, 4, 8, 8], mode="linear")
    # The input is linear in its indices, so the output is the same function of the coordinates.
    c, h, w = np.ix_(*(np.clip(np.arange(2 * n) / 2 - 0.25, 0, n - 1) for n in (2, 4, 4)))
    np.testing.assert_array_equal(y[0], 16 * c + 4 * h + w)


def test_the_window_and_the_weights_agree(resize):
    assert resize(ramp(7), sizes=[17], mode="linear")[8] == 3


@pytest.mark.parametrize(("length", "scale", "expected"), [(640, 0.7, 448), (706, 224 / 706, 224)])
def test_output_length(resize, length, scale, expected):
    assert resize(ramp(length), scales=floats([scale])).shape == (expected,)


def test_a_sum_just_above_a_tie_with_a_large_denominator(resize):
    x = np.array([[200, 201], [201, 201]], np.uint8)
    assert resize(x, sizes=[242, 274], mode="linear", **ALIGN_CORNERS)[113, 16] == 201


def test_float16_is_narrowed_once(resize):
    x = np.array([1 + 3 * 2**-10, 2**-24], np.float16)
    assert resize(x, scales=[2], mode="linear")[1] == np.float16(0.75244)


def test_two_nearest_conventions_are_both_right_and_differ(resize):
    centred = resize(ramp(26), sizes=[64], nearest_mode="round_prefer_ceil")
    floored = resize(ramp(26), sizes=[64], nearest_mode="floor", **ASYMMETRIC)
    assert centred.tolist() == [(2 * j + 1) * 26 // 128 for j in range(64)]
    assert floored.tolist() == [j * 26 // 64 for j in range(64)]
    assert np.count_nonzero(centred != floored) == 12
