"""The C++ reference and the kernels each equal the oracle, bit for bit."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import halfpixel as hp
import oracle
from operations import reference

INTEGERS = [np.dtype(f"{sign}int{bits}") for bits in (8, 16, 32, 64) for sign in ("u", "")]
FLOATS = [np.dtype(each) for each in (np.float32, np.float16, ml_dtypes.bfloat16, np.float64)]
COMPLEXES = [np.dtype(np.complex64), np.dtype(np.complex128)]
TRANSFORMATIONS = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "asymmetric",
    "tf_half_pixel_for_nn",
    "align_corners",
    "tf_crop_and_resize",
]
ONNX_MODES = ["nearest", "linear", "cubic"]
NEAREST_MODES = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "opset10"]


def random_array(random, shape, dtype):
    """Small whole numbers make ties; raw bits and extremes make NaN, overflow and subnormals."""
    if dtype.kind == "b":
        return random.integers(0, 2, shape).astype(dtype)
    if dtype.kind == "c":
        return random_array(random, (*shape, 2), np.finfo(dtype).dtype).view(dtype)[..., 0]
    style = random.integers(4)
    if style == 0:
        return random.integers(0, 4, shape).astype(dtype)
    if style == 1:
        data = random.bytes(math.prod(shape) * dtype.itemsize)
        return np.frombuffer(data, dtype).reshape(shape)
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        return random.choice(np.array([limits.min, limits.max, limits.max - 1, 1], dtype), shape)
    if style == 2:
        return random.normal(0, 100, shape).astype(dtype)
    info = ml_dtypes.finfo(dtype)
    sizes = [0, 0, 1, float(info.smallest_subnormal), float(info.max), math.inf, math.nan]
    kinds = sizes[: random.integers(2, len(sizes) + 1)]
    return (random.choice(kinds, shape) * random.choice([-1.0, 1.0], shape)).astype(dtype)


def parameter(low, high):
    """Everyday decimals and arbitrary values, stored in either float type."""
    decimals = st.integers(round(low * 20), round(high * 20)).map(lambda count: count / 20)
    arbitrary = st.integers(0, 2**40).map(lambda step: low + (high - low) * step / (2**40 + 1))
    values = st.one_of(decimals, decimals, arbitrary)
    return values | values.map(lambda value: float(np.float32(value)))


@st.composite
def cases(draw, mode):
    rank = draw(st.integers(1, 3))
    longest = {1: 24, 2: 7, 3: 4}[rank]
    shape = tuple(draw(st.integers(1, longest)) for _ in range(rank))
    axes = draw(st.permutations(range(rank)))[: draw(st.integers(1, rank))]

    def per_axis(values, times=1):
        return [draw(values) for _ in axes * times]

    options = {
        "mode": mode,
        "axes": [axis - rank * draw(st.booleans()) for axis in axes],
        "coordinate_transformation_mode": draw(st.sampled_from(TRANSFORMATIONS)),
        "nearest_mode": draw(st.sampled_from(NEAREST_MODES)),
        "cubic_coeff_a": draw(st.sampled_from([-0.75, -0.5]) | parameter(-2, 0.5)),
        "exclude_outside": draw(st.booleans()),
        "antialias": draw(st.booleans()),
        "extrapolation_value": draw(
            st.sampled_from([0.0, -0.0, 2.5, -0.7, -1e-30, 1e30, -math.inf, math.nan])
        ),
        "roi": per_axis(st.sampled_from([0.0, 1.0]) | parameter(-0.3, 1.3), times=2),
    }
    if draw(st.booleans()):
        options["scales"] = per_axis(parameter(0.3, 2.5))
    else:
        options["sizes"] = per_axis(st.integers(1, longest + 2))
        policies = ["stretch", "stretch", "not_larger", "not_smaller"]
        options["keep_aspect_ratio_policy"] = draw(st.sampled_from(policies))

    bools = [np.dtype(bool)] if mode == "nearest" else []
    dtype = draw(st.sampled_from(FLOATS + INTEGERS + FLOATS + COMPLEXES + bools))
    if dtype.kind != "b" and draw(st.booleans()):
        options["dtype"] = draw(
            st.sampled_from(COMPLEXES if dtype.kind == "c" else FLOATS + INTEGERS)
        )
    x = random_array(np.random.default_rng(draw(st.integers(0, 2**32))), shape, dtype)
    return (np.asfortranarray(x) if draw(st.booleans()) else x), options


@pytest.mark.parametrize(
    ("resize", "mode"),
    # No node states area or lanczos. The C++ tests hold the reference to the kernels there.
    [pytest.param(reference("resize"), mode, id=f"reference-{mode}") for mode in ONNX_MODES]
    + [pytest.param(hp.resize, mode, id=mode) for mode in (*ONNX_MODES, "area", "lanczos")],
)
@settings(max_examples=500)
@given(data=st.data())
def test_equals_the_oracle(resize, mode, data):
    x, options = data.draw(cases(mode))
    if resize is not hp.resize:
        options.pop("dtype", None)  # No node states one. The C++ tests cover it.
    try:
        expected = oracle.resize(x, **options)
    except oracle.UndefinedError:
        with pytest.raises(ValueError, match="zero"):
            resize(x, **options)
        return
    actual = resize(x, **options)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes(), f"{actual!r} is not {expected!r}"


@pytest.mark.parametrize(
    ("value", "fraction"),
    [(0.7, "7/10"), (np.float32(0.7), "7/10"), (np.float32(224 / 706), "112/353"), (-0.75, "-3/4")],
)
def test_oracle_reads_parameters_as_the_simplest_fraction(value, fraction):
    assert oracle.simplest_fraction(float(value)) == Fraction(fraction)


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@given(value=st.floats(-1e5, 1e5) | st.floats(-1e-7, 1e-7))
def test_oracle_rounds_as_numpy_does(dtype, value):
    with np.errstate(over="ignore"):
        assert oracle.round_to_float(Fraction(value), dtype) == float(dtype(value))


@pytest.mark.parametrize("resize", [oracle.resize, reference("resize"), hp.resize])
def test_signs_of_zero(resize):
    tiny = np.finfo(np.float32).smallest_subnormal
    y = resize(np.array([-tiny, -0.0], np.float32), scales=[2], mode="linear")
    assert y.view(np.uint32).tolist() == [0x80000001, 0x80000001, 0x80000000, 0]

    crop = {"coordinate_transformation_mode": "tf_crop_and_resize", "roi": [2.0, 3.0]}
    y = resize(np.ones(2, np.float32), sizes=[2], extrapolation_value=-0.0, **crop)
    assert y.view(np.uint32).tolist() == [0, 0]
