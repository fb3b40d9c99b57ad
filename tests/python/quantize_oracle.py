"""Q1 to Q6 in Python's fractions, written from the rules and apart from the C++ reference.

A number is a Fraction, or a float where that cannot say it: zeros, infinities and NaN.
"""

import bisect
import functools
import math
from fractions import Fraction

import ml_dtypes
import numpy as np

from oracle import round_to_float

FLOAT32 = np.dtype(np.float32)


def number(value):
    value = value if isinstance(value, Fraction) else float(value)
    return Fraction(value) if value != 0 and math.isfinite(value) else float(value)


def _stand_in(value):
    return value if isinstance(value, float) else 1.0 if value > 0 else -1.0


def _both_ordinary(a, b):
    return isinstance(a, Fraction) and isinstance(b, Fraction)


def add(a, b):
    if _both_ordinary(a, b):
        return number(a + b)
    if a == 0 and isinstance(b, Fraction):
        return b
    if b == 0 and isinstance(a, Fraction):
        return a
    return _stand_in(a) + _stand_in(b)


def multiply(a, b):
    return a * b if _both_ordinary(a, b) else _stand_in(a) * _stand_in(b)


def divide(a, b):
    if _both_ordinary(a, b):
        return a / b
    if b == 0:
        return _stand_in(a) * math.copysign(math.inf, b)
    return _stand_in(a) / _stand_in(b)


def rounded(value, dtype=FLOAT32):
    return number(round_to_float(value, dtype)) if isinstance(value, Fraction) else value


def is_negative(value):
    return math.copysign(1, _stand_in(value)) < 0


def is_integer(dtype):
    return "int" in dtype.name


def as_array(values, shape, dtype):
    """The values are already the type's own. Python's plain NaN is the positive quiet one."""
    plain = [math.nan if value != value else float(value) for value in values]
    return np.array(plain, np.float64).astype(dtype).reshape(shape)


def numbers(array):
    with np.errstate(invalid="ignore"):  # Signalling NaNs.
        return [number(value) for value in array.astype(np.float64).flat]


def per_element(parameter, shape, axis, block_size):
    if parameter.size == 1:
        spread = parameter.reshape(())
    elif block_size:
        spread = parameter.take(np.arange(shape[axis]) // block_size, axis)
    else:
        spread = parameter.reshape([-1 if i == axis % len(shape) else 1 for i in range(len(shape))])
    return numbers(np.broadcast_to(spread, shape))


@functools.cache
def magnitudes(dtype):
    """The value of each finite code without a sign, and the one that would follow the last."""
    codes = np.arange(2 ** (ml_dtypes.finfo(dtype).bits - 1), dtype=np.uint8)
    values = [Fraction(each) for each in numbers(codes.view(dtype)) if math.isfinite(each)]
    top = Fraction(2) ** (int(values[-1]).bit_length() - 1)
    return [*values, values[-1] + top / 2 ** ml_dtypes.finfo(dtype).nmant]


def to_small_float(value, zero_point, dtype, saturate):
    """Q3."""
    is_float8 = ml_dtypes.finfo(dtype).bits == 8
    if zero_point != 0 or not is_float8:
        value = add(value, zero_point)
    table = magnitudes(dtype)
    if value != value:
        return math.nan if is_float8 else table[-2]
    size = min(abs(value), table[-1])
    above = max(bisect.bisect_left(table, size), 1)
    code = min(above - 1, above, key=lambda each: (abs(table[each] - Fraction(size)), each % 2))
    result = float(table[code])
    if code == len(table) - 1:
        overflow = math.inf if dtype == ml_dtypes.float8_e5m2 else math.nan
        result = float(table[-2]) if saturate or not is_float8 else overflow
    return -result if is_negative(value) else result


def to_integer(value, zero_point, dtype):
    """Q2."""
    limits = ml_dtypes.iinfo(dtype)
    if value != value:
        return limits.min
    whole = value if value in (math.inf, -math.inf) else round(value) + int(zero_point)
    return min(max(whole, limits.min), limits.max)


def quantize_linear(
    x,
    scale,
    zero_point=None,
    *,
    axis=1,
    block_size=0,
    output_dtype=None,
    precision=None,
    saturate=True,
):
    if zero_point is None:
        zero_point = np.zeros((), output_dtype or np.uint8)
    if precision is None and scale.dtype not in (np.int32, ml_dtypes.float8_e8m0fnu):
        precision = scale.dtype
    dtype = zero_point.dtype

    def one(value, divisor, offset):
        if precision is None:  # Q1
            quotient = divide(value, divisor)
        else:
            operands = rounded(value, precision), rounded(divisor, precision)
            quotient = rounded(divide(*operands), precision)
        if is_integer(dtype):
            return to_integer(quotient, offset, dtype)
        return to_small_float(quotient, offset, dtype, saturate)

    parameters = (per_element(each, x.shape, axis, block_size) for each in (scale, zero_point))
    return as_array(map(one, numbers(x), *parameters), x.shape, dtype)


def dequantize_linear(x, scale, zero_point=None, *, axis=1, block_size=0, output_dtype=None):
    """Q4."""
    if zero_point is None:
        zero_point = np.zeros((), x.dtype)
    if output_dtype is None:
        output_dtype = FLOAT32 if scale.dtype == ml_dtypes.float8_e8m0fnu else scale.dtype

    def one(value, factor, offset):
        return rounded(multiply(add(value, -offset), factor), output_dtype)

    parameters = (per_element(each, x.shape, axis, block_size) for each in (scale, zero_point))
    return as_array(map(one, numbers(x), *parameters), x.shape, output_dtype)


def dynamic_quantize_linear(x):
    """Q5."""
    seen = [0.0, *(value for value in numbers(x) if value == value)]
    low, high = min(seen), max(seen)
    scale = rounded(divide(rounded(add(high, -low)), Fraction(255)))
    if scale == 0:
        scale, zero_point = 1, 0
    else:
        wanted = -rounded(divide(low, scale))
        zero_point = 255 if wanted != wanted else round(min(max(wanted, 0), 255))
    parameters = as_array([scale], (), FLOAT32), np.array(zero_point, np.uint8)
    return quantize_linear(x, *parameters), *parameters


def fake_quantize(x, input_low, input_high, output_low, output_high, levels):
    """Q6."""
    steps = rounded(Fraction(levels - 1))

    def one(value, low, high, first, last):
        if value <= min(low, high):
            return first
        if value > max(low, high):
            return last
        share = rounded(divide(rounded(add(value, -low)), rounded(add(high, -low))))
        level = rounded(multiply(share, steps))
        if isinstance(level, Fraction):
            level = number(math.copysign(round(level), level))
        rise = multiply(rounded(divide(level, steps)), rounded(add(last, -first)))
        return rounded(add(rounded(rise), first))

    bounds = (input_low, input_high, output_low, output_high)
    results = map(one, numbers(x), *(numbers(np.broadcast_to(each, x.shape)) for each in bounds))
    return as_array((rounded(each, x.dtype) for each in results), x.shape, x.dtype)
