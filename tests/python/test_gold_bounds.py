"""The bounds in a gold folder are those of the verdict `rounding`: no wider and no narrower."""

from itertools import cycle

import ml_dtypes
import numpy as np
import pytest

import halfpixel as hp
from operations import operation_of

FLOATS = [np.float16, ml_dtypes.bfloat16, np.float32, np.float64]


def noise(dtype, shape=(3, 5)):
    return np.random.default_rng(5).uniform(1, 100, shape).astype(dtype)


def resize(x, **options):
    return operation_of("resize", x, **options)


CALLS = [
    *(resize(noise(dtype), sizes=[4, 7], mode="linear") for dtype in FLOATS),
    *(resize(-noise(dtype), sizes=[2, 3], mode="cubic", antialias=1) for dtype in FLOATS),
    resize(noise(np.float32), sizes=[3, 7], mode="cubic", cubic_coeff_a=-0.6),
    resize(noise(np.uint8), sizes=[4, 7], mode="linear"),
    resize(-noise(np.int64), sizes=[4, 7], mode="cubic"),
    resize(noise(np.int8), sizes=[6, 10], mode="linear", x_scale=0.25, y_scale=0.5, y_zero_point=5),
    operation_of("dequantize_linear", noise(np.int8), np.float32(0.1), np.int8(3)),
    operation_of("dequantize_linear", noise(np.uint8), noise(np.float16, 3), axis=0),
    operation_of("fake_quantize", noise(np.float32), 0.0, 100.0, 1.0, 7.0, levels=16),
]


@pytest.mark.parametrize(("call", "direction"), list(zip(CALLS, cycle([1, -1]))))
def test_each_end_is_within_the_bound_and_the_next_value_is_wrong(call, direction):
    def is_within_bound(y):
        result = call.explain([y])
        # In a 16-bit type, errors that are all at their worst are wrong for that alone.
        return result.verdict != "wrong" or "within the worst case" in " ".join(str(result).split())

    (answer,) = call.run()
    least, greatest = call.bounds()
    assert ((least <= answer) & (answer <= greatest)).all()
    assert (least < greatest).any()
    assert is_within_bound(least) and is_within_bound(greatest)
    # A search that ends in `wrong` is slow, so each call tries one end.
    beyond = greatest if direction > 0 else least
    if answer.dtype.kind in "iu":
        beyond.flat[5] = int(beyond.flat[5]) + direction
    else:
        beyond.flat[5] = np.nextafter(beyond.flat[5], answer.dtype.type(direction * np.inf))
    assert not is_within_bound(beyond)


def test_a_quantized_resize_has_room_only_at_its_ties():
    options = {"sizes": [5], "mode": "linear", "coordinate_transformation_mode": "align_corners"}
    least, greatest = resize(
        np.int8([0, 2]), x_scale=1, y_zero_point=0, y_scale=1.6, **options
    ).bounds()
    assert least.tolist() == greatest.tolist() == [0, 0, 1, 1, 1]
    least, greatest = resize(
        np.int8([0, 2]), x_scale=1, y_zero_point=0, y_scale=1, **options
    ).bounds()
    assert (least.tolist(), greatest.tolist()) == ([0, 0, 1, 1, 2], [0, 1, 1, 2, 2])


def test_integers_lie_between_the_floor_and_the_ceiling_of_the_sum():
    options = {"sizes": [8], "mode": "cubic"}
    x = np.uint8([0, 0, 255, 255])
    sums = hp.resize(x, dtype=np.float64, **options).clip(0, 255)
    least, greatest = resize(x, **options).bounds()
    assert (least.tolist(), greatest.tolist()) == (np.floor(sums).tolist(), np.ceil(sums).tolist())


def test_copies_and_quantized_values_have_no_room():
    x = noise(np.float32)
    for call in (resize(x, sizes=[4, 7]), operation_of("quantize_linear", x, 0.7)):
        assert {each.tobytes() for each in call.bounds()} == {call.run()[0].tobytes()}


@pytest.mark.parametrize("dtype", FLOATS)
def test_non_finite_answers_stand_alone_and_finite_ones_get_finite_bounds(dtype):
    top = float(ml_dtypes.finfo(dtype).max)
    call = resize(np.array([np.nan, 1, np.inf, 1, top, top], dtype), sizes=[15], mode="linear")
    answer, least, greatest = (each.astype(float) for each in (*call.run(), *call.bounds()))
    finite = np.isfinite(answer)
    for end in (least, greatest):
        assert (np.isfinite(end) == finite).all()
        np.testing.assert_array_equal(end[~finite], answer[~finite])
    assert least[-1] < top == greatest[-1]


def test_the_parts_of_a_complex_number_are_bounded_apart():
    real, imaginary = noise(np.float32), noise(np.float32).T.reshape(3, 5) * np.float32(1e4)
    ends = [
        resize(x, sizes=[4, 7], mode="linear").bounds()
        for x in (real + 1j * imaginary, real, imaginary)
    ]
    for both, first, second in zip(*ends, strict=True):
        assert (both == first + 1j * second).all()
