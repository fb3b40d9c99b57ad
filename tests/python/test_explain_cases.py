"""Wrong outputs that real systems have given, with their verdicts and causes."""

import numpy as np
import pytest
from onnx.helper import make_node

import halfpixel as hp
from models import model_of, resize_model

TRANSFORMATION = "coordinate_transformation_mode"
ASYMMETRIC = {TRANSFORMATION: "asymmetric"}
ALIGN_CORNERS = {TRANSFORMATION: "align_corners", "mode": "linear"}
FLOOR = {"nearest_mode": "floor"}
CROP = {TRANSFORMATION: "tf_crop_and_resize", "keep_aspect_ratio_policy": "not_larger"}
NAN, INF = np.nan, np.inf


def floats(values):
    return np.array(values, np.float32)


def ramp(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def interpolated(x, length, scale):
    """Linear and half_pixel along every axis, in float64."""
    where = (np.arange(length) + 0.5) / scale - 0.5
    for axis in range(x.ndim):
        x = np.apply_along_axis(lambda row: np.interp(where, range(len(row)), row), axis, x)
    return x


def changed(x, options, index, value):
    y = hp.resize(x, **options)
    assert y[index] != value
    y[index] = value
    return x, options, y


def in_float32(x, length):
    """Linear and half_pixel, as one float32 sum of four products."""
    where = np.clip((ramp(length) + 0.5) / np.float32(length / len(x)) - 0.5, 0, len(x) - 1)
    low = where.astype(int)
    taps = [
        (low, 1 - (where - floats(low))),
        (np.minimum(low + 1, len(x) - 1), where - floats(low)),
    ]
    return sum(np.outer(u, v) * x[np.ix_(i, j)] for i, u in taps for j, v in taps)


CHECKER = np.uint8([[0, 1], [1, 0]])
WHITE = np.full((7, 7), 255, np.uint8)
ONE = np.ones((1, 1, 1, 1), np.float32)
FOUR_ONES = {"sizes": [1, 2, 2, 1], "mode": "linear"}
GRID = ramp(1, 1, 3, 3)
NOT_WHOLE = {"scales": [1, 1, 2.5, 2.5], **FLOOR}


def sizes_for_scales(**options):
    y = hp.resize(GRID, sizes=[1, 1, 7, 7], **FLOOR, **options)
    return GRID, NOT_WHOLE | options, y, "wrong", "scale-from-sizes"


# x, options, the output seen, its verdict, and a cause that must be among those named.
RESIZES = {
    "uint8 is truncated": (
        CHECKER,
        {"scales": [5, 5], "mode": "linear"},
        (interpolated(CHECKER.astype(float), 10, 5) + 1e-9).astype(np.uint8),
        "allowed",
        "truncation",
    ),
    "7/3 for 2.5, nearest": sizes_for_scales(),
    "7/3 for 2.5, nearest, pytorch": sizes_for_scales(**{TRANSFORMATION: "pytorch_half_pixel"}),
    "7/3 for 2.5, linear": sizes_for_scales(mode="linear"),
    "7/3 for 2.5, linear, pytorch": sizes_for_scales(
        mode="linear", **{TRANSFORMATION: "pytorch_half_pixel"}
    ),
    "7/3 for 2.5, linear, asymmetric": sizes_for_scales(mode="linear", **ASYMMETRIC),
    **{
        f"unwritten {rest}": (
            ONE,
            FOUR_ONES,
            floats([1, 1, *rest]).reshape(1, 2, 2, 1),
            "wrong",
            "unwritten-output",
        )
        for rest in ([0, 0], [5, 10], [NAN, NAN])
    },
    "a whole coordinate is floored away": (
        ramp(14),
        {"sizes": [2], **FLOOR, **ASYMMETRIC},
        floats([0, 6]),
        "allowed",
        "float-coordinate",
    ),
    "a tie is missed": (
        ramp(20),
        {"sizes": [6], "nearest_mode": "round_prefer_ceil"},
        floats([1, 5, 8, 11, 14, 18]),
        "allowed",
        "float-coordinate",
    ),
    "window and weights disagree": (
        *changed(ramp(7), {"sizes": [17], "mode": "linear"}, 8, 2),
        "wrong",
        None,
    ),
    "the stored scale": (
        ramp(10),
        {"scales": floats([0.6]), **FLOOR, **ASYMMETRIC},
        floats([0, 1, 3, 4, 6, 8]),
        "allowed",
        "stored-scale",
    ),
    "447 for 448": (
        ramp(640),
        {"scales": floats([0.7]), "mode": "linear"},
        floats(interpolated(ramp(640), 447, 0.7)),
        "allowed",
        "output-length",
    ),
    "223 for 224": (
        ramp(706),
        {"scales": floats([224 / 706]), "mode": "linear"},
        floats(interpolated(ramp(706), 223, 224 / 706)),
        "allowed",
        "output-length",
    ),
    "a fractional length": (
        floats([1, 2, 3, 4]),
        {"scales": [0.6], **ALIGN_CORNERS},
        floats([1, 22 / 7]),
        "allowed",
        "fractional-length",
    ),
    "the input is copied": (
        floats([0, 10, 20, 30]),
        {"scales": [1.2], "mode": "linear"},
        floats([0, 10, 20, 30]),
        "wrong",
        "same-shape-copy",
    ),
    "one output is read at -1/2": (
        floats([1, 2, 3, 4]),
        {"sizes": [1], "mode": "cubic", TRANSFORMATION: "pytorch_half_pixel"},
        floats([0.90625]),
        "wrong",
        None,
    ),
    "ties go up": (
        np.uint8([0, 1, 2, 3]),
        {"sizes": [7], **ALIGN_CORNERS},
        np.uint8([0, 1, 1, 2, 2, 3, 3]),
        "allowed",
        "tie-rule",
    ),
    "white turns grey": (
        WHITE,
        {"sizes": [23, 23], "mode": "linear"},
        in_float32(WHITE, 23).astype(np.uint8),
        "allowed",
        "truncation",
    ),
    "int8 is clamped at zero": (
        np.full((9, 9), -100, np.int8),
        {"sizes": [4, 4], "mode": "linear", "antialias": 1},
        np.zeros((4, 4), np.int8),
        "wrong",
        "saturation-range",
    ),
    "a sum just above a tie goes down": (
        *changed(
            np.uint8([[200, 201], [201, 201]]),
            {"sizes": [242, 274], **ALIGN_CORNERS},
            (113, 16),
            200,
        ),
        ("allowed", "rounding"),
        None,
    ),
    "float16 is narrowed twice": (
        *changed(
            np.float16([1 + 3 * 2**-10, 2**-24]), {"scales": [2], "mode": "linear"}, 1, 0.75195
        ),
        "rounding",
        None,
    ),
    "a crop loses its last row": (
        ramp(3, 4) + 1,
        {"sizes": [2, 2], "roi": [0, 0, 1, 1], **CROP},
        floats([[1, 4], [0, 0]]),
        "wrong",
        None,
    ),
    "nearest makes NaN of an infinity": (
        floats([1, INF, 3]),
        {"scales": [2]},
        floats([1, 1, NAN, NAN, NAN, 3]),
        "wrong",
        None,
    ),
    "another nearest convention": (
        ramp(26),
        {"sizes": [64], "nearest_mode": "round_prefer_ceil"},
        floats(np.arange(64) * 26 // 64),
        "wrong",
        "other-attribute",
    ),
    "a half is sent up": (
        ramp(2),
        {"sizes": [4], **ASYMMETRIC},
        floats([0, 1, 1, 1]),
        "wrong",
        "other-attribute",
    ),
    "a third is sent up": (
        ramp(3),
        {"sizes": [9], "nearest_mode": "round_prefer_ceil", **ASYMMETRIC},
        floats([min((j + 2) // 3, 2) for j in range(9)]),
        "wrong",
        "other-attribute",
    ),
}


def check(explanation, verdict, *causes):
    assert explanation.verdict in np.atleast_1d(verdict), explanation
    assert set(causes) - {None} <= set(explanation.causes), explanation
    assert str(explanation).startswith(explanation.verdict)
    assert bool(explanation) == (explanation.verdict != "wrong")


@pytest.mark.parametrize("name", RESIZES)
def test_resize(name):
    x, options, y, verdict, cause = RESIZES[name]
    check(hp.explain_resize(x, y, **options), verdict, cause)
    check(hp.explain(resize_model(**options), {"X": x}, y), verdict, cause)
    right = hp.explain_resize(x, hp.resize(x, **options), **options)
    assert (right.verdict, right.causes) == ("exact", [])


def test_truncation_comes_with_its_count_and_bias():
    x, options, y, _, _ = RESIZES["uint8 is truncated"]
    differences = hp.explain_resize(x, y, **options).differences
    assert (differences.count, differences.total, differences.max_error) == (32, 100, 1)
    assert differences.mean_bias == pytest.approx(-0.32)


@pytest.mark.parametrize(
    ("name", "worst"),
    [("nearest", 4), ("nearest, pytorch", 4), ("linear", 0.63), ("linear, asymmetric", 0.46)],
)
def test_the_ratio_of_the_sizes_gives_the_reported_errors(name, worst):
    x, options, y, _, _ = RESIZES[f"7/3 for 2.5, {name}"]
    assert round(hp.explain_resize(x, y, **options).differences.max_error, 2) == worst


def test_unwritten_output_with_sizes_from_a_constant():
    nodes = [
        make_node("Constant", [], ["sizes"], value_ints=FOUR_ONES["sizes"]),
        make_node("Resize", ["X", "", "", "sizes"], ["Y"], mode="linear"),
    ]
    y = floats([1, 1, 0, 0]).reshape(1, 2, 2, 1)
    check(hp.explain(model_of(nodes, opset=16), {"X": ONE}, y), "wrong", "unwritten-output")


# x, scale, zero point, the output seen, and causes that must be named. All are wrong.
QUANTIZERS = {
    "the zero point is inside the rounding": (
        floats([0, 2, 3, 5, 6, -2, -5, -6]),
        np.float32(0.039215686),
        np.int8(23),
        [23, 74, 100, 127, 127, -28, -104, -128],
        ["zero-point-before-rounding", "fake-quantize-lowering"],
    ),
    "int32 overflows": (floats([3e9, INF]), np.float32(1), np.int8(0), [-128, -128], ["overflow"]),
    "ties go away from zero": (
        floats([0.25, 0.75, 1.25, 1.75]),
        np.float32(0.5),
        np.uint8(0),
        [1, 2, 3, 4],
        ["tie-rule"],
    ),
    "float16 is truncated": (
        np.float16([0.7, 1.7]),
        np.float16(1),
        np.uint8(0),
        [0, 1],
        ["truncation"],
    ),
    "float16 does not overflow": (
        floats([70000]),
        np.float16(1000),
        np.int8(0),
        [70],
        ["other-precision"],
    ),
}


@pytest.mark.parametrize("name", QUANTIZERS)
def test_quantize(name):
    x, scale, zero_point, y, causes = QUANTIZERS[name]
    check(hp.explain_quantize(x, y, scale, zero_point), "wrong", *causes)
    node = make_node("QuantizeLinear", ["X", "scale", "zero_point"], ["Y"])
    check(hp.explain(node, [x, scale, zero_point], y), "wrong", *causes)


def test_dynamic_quantize_by_a_reciprocal():
    x, y = floats([0, 2, -3, -2.5, 1.34, 0.5]), np.uint8([153, 255, 0, 25, 221, 179])
    check(hp.explain_dynamic_quantize(x, y), "wrong", "reciprocal-scale")
    node = make_node("DynamicQuantizeLinear", ["X"], ["Y", "scale", "zero_point"])
    check(hp.explain(node, [x], y), "wrong", "reciprocal-scale")
