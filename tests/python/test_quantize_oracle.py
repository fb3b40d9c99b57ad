"""For quantization, the C++ reference and the kernels each equal the oracle, bit for bit."""

import math

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
import quantize_oracle
from halfpixel import _native
from operations import reference
from test_oracle import cases as resize_cases
from test_oracle import random_array


def types(names):
    return [np.dtype(name) for name in names.split()]


FLOATS = types("float32 float16 bfloat16")
INTEGERS = types("int8 uint8 int16 uint16 int4 uint4 int2 uint2")
SMALL_FLOATS = types(
    "float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz "
    "float6_e2m3fn float6_e3m2fn float4_e2m1fn"
)
INT32, E8M0 = types("int32 float8_e8m0fnu")
RANDOM = st.integers(0, 2**32).map(np.random.default_rng)
# Long rows pass the widest vector, and leave tails.
SHAPES = st.lists(st.integers(1, 6), max_size=3) | st.tuples(st.integers(1, 2), st.integers(0, 140))

pytestmark = pytest.mark.filterwarnings("ignore:(overflow|invalid value) encountered")


def assert_all_agree(name, *arguments, **options):
    def described(result):
        arrays = result if isinstance(result, tuple) else (result,)
        return [(each.dtype, each.shape, each.tobytes().hex(" ")) for each in arrays]

    expected = (getattr(quantize_oracle, name, None) or oracle.resize)(*arguments, **options)
    # A node cannot state every quantized Resize. The C++ tests hold those to the reference.
    for function in (getattr(_native, name), *([] if name == "resize" else [reference(name)])):
        actual = function(*arguments, **options)
        assert described(actual) == described(expected), f"{function}: {actual!r}, not {expected!r}"


def any_codes(random, shape, dtype):
    if dtype.itemsize > 1:
        return np.asarray(random_array(random, tuple(shape), dtype))
    info = ml_dtypes.iinfo if dtype in INTEGERS else ml_dtypes.finfo
    return np.asarray(random.integers(0, 2 ** info(dtype).bits, shape), np.uint8).view(dtype)


def scales(random, shape, dtype):
    if dtype == E8M0 and random.random() < 0.8:
        return np.asarray(random.integers(120, 132, shape), np.uint8).view(dtype)
    if dtype == E8M0 or random.random() < 0.2:
        return any_codes(random, shape, dtype)
    everyday = random.integers(1, 40, shape) / (
        1 if dtype == INT32 else random.choice([8, 10, 255])
    )
    return np.asarray(everyday).astype(dtype)


def near_ties(random, steps, dtype):
    """Multiples of half a step, and their neighbours; `steps` has the result's shape."""
    halves = random.integers(-40, 40, steps.shape) * 2.0 ** random.integers(-1, 4, steps.shape)
    x = np.asarray(halves * steps).astype(dtype)
    codes = x.view(f"u{dtype.itemsize}")
    codes += np.asarray(random.integers(-1, 2, steps.shape)).astype(codes.dtype)
    return x


def rearranged(random, x):
    """The same values, in another memory order or with gaps."""
    match random.integers(4) if x.ndim else None:
        case 0:
            return np.asfortranarray(x)
        case 1:
            return np.repeat(x[..., ::-1], 2, -1)[..., ::-2]
    return x


@st.composite
def granularities(draw):
    """The input's shape, the scale's, and the attributes."""
    shape = list(draw(SHAPES))
    kind = draw(st.sampled_from(["tensor", "axis", "blocks"])) if shape else "tensor"
    if kind == "tensor":
        return shape, draw(st.sampled_from([[], [1]])), {"axis": 1, "block_size": 0}
    axis = draw(st.integers(-len(shape), len(shape) - 1))
    if kind == "axis":
        return shape, [shape[axis]], {"axis": axis, "block_size": 0}
    block_size, blocked = draw(st.sampled_from([1, 2, 3, 16, 32, 50])), shape.copy()
    blocked[axis] = math.ceil(shape[axis] / block_size)
    return shape, blocked, {"axis": axis, "block_size": block_size}


@pytest.mark.parametrize("dtype", INTEGERS + SMALL_FLOATS, ids=str)
@settings(max_examples=100)
@given(
    granularity=granularities(),
    input_type=st.sampled_from([*FLOATS, INT32]),
    scale_type=st.sampled_from([*FLOATS, INT32, E8M0]),
    precision=st.none() | st.sampled_from([*FLOATS, np.dtype(np.float64)]),
    saturate=st.booleans(),
    random=RANDOM,
)
def test_quantize_linear(dtype, granularity, input_type, scale_type, precision, saturate, random):
    shape, scale_shape, options = granularity
    scale = scales(random, scale_shape, scale_type)
    if random.random() < 0.5:
        steps = np.array(quantize_oracle.per_element(scale, shape, **options), np.float64)
        x = near_ties(random, steps.reshape(shape), input_type)
    else:
        x = any_codes(random, shape, input_type)
    zero_point = [any_codes(random, scale_shape, dtype)] * (random.random() < 0.6)
    arguments = (rearranged(random, each) for each in (x, scale, *zero_point))
    options = options | {"output_dtype": dtype, "precision": precision, "saturate": saturate}
    assert_all_agree("quantize_linear", *arguments, **options)


@pytest.mark.parametrize("dtype", [*INTEGERS, *SMALL_FLOATS, INT32], ids=str)
@settings(max_examples=50)
@given(
    granularity=granularities(),
    scale_type=st.sampled_from([*FLOATS, E8M0]),
    output_dtype=st.none() | st.sampled_from(FLOATS),
    random=RANDOM,
)
def test_dequantize_linear(dtype, granularity, scale_type, output_dtype, random):
    shape, scale_shape, options = granularity
    tensors = [any_codes(random, shape, dtype), scales(random, scale_shape, scale_type)]
    tensors += [any_codes(random, scale_shape, dtype)] * (random.random() < 0.6)
    arguments = (rearranged(random, each) for each in tensors)
    assert_all_agree("dequantize_linear", *arguments, output_dtype=output_dtype, **options)


@settings(max_examples=400)
@given(shape=SHAPES, size=st.sampled_from([1, 1, 0.01, 1e-45, 1e36]), random=RANDOM)
def test_dynamic_quantize_linear(shape, size, random):
    x = np.asarray(any_codes(random, shape, FLOATS[0]) * np.float32(size))
    assert_all_agree("dynamic_quantize_linear", rearranged(random, x))


@settings(max_examples=300)
@given(
    shape=SHAPES,
    dtype=st.sampled_from(FLOATS),
    levels=st.sampled_from([2, 3, 16, 255, 256, 65536, 2**24 + 2, 2**32]),
    random=RANDOM,
)
def test_fake_quantize(shape, dtype, levels, random):
    def bound(sign):
        own = [length if random.random() < 0.4 else 1 for length in shape]
        own = own[random.integers(len(shape) + 1) :]
        values = scales(random, own, FLOATS[random.integers(3)])
        return np.where(values == values, -values if sign < 0 else values, np.ones_like(values))

    bounds = [bound(sign * random.choice([1, 1, 1, -1])) for sign in (-1, 1, -1, 1)]
    if random.random() < 0.7:
        low, high = (each.astype(np.float64) for each in bounds[:2])
        halves = random.integers(-2, 2 * levels + 2, shape) / 2
        x = np.asarray(low + halves * (high - low) / (levels - 1)).astype(dtype)
    else:
        x = any_codes(random, shape, dtype)
    assert_all_agree("fake_quantize", rearranged(random, x), *bounds, levels)


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@settings(max_examples=150)
@given(data=st.data(), sides=st.sampled_from(["xy", "xy", "x", "y"]), random=RANDOM)
def test_quantized_resize(mode, data, sides, random):
    like, options = data.draw(resize_cases(mode))
    integers = types("uint8 int8 uint16 int16 int32 uint32")
    side_types = {
        side: data.draw(st.sampled_from(integers if side in sides else FLOATS)) for side in "xy"
    }
    for side in sides:
        limits = np.iinfo(side_types[side])
        scale = random.choice([1, 0.5, 0.1, 0.3, 3, random.random() + 1e-3, 1e-30, 1e30])
        options[f"{side}_scale"] = random.choice([np.float32, np.float64])(scale)
        options[f"{side}_zero_point"] = int(random.choice([0, 1, 77, limits.min, limits.max]))
    x = random_array(random, like.shape, side_types["x"])
    options["dtype"] = side_types["y"]
    try:
        assert_all_agree("resize", x, **options)
    except oracle.UndefinedError:
        with pytest.raises(ValueError, match="zero"):
            _native.resize(x, **options)
