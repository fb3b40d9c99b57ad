"""R1 to R8 in Python's fractions, written from the rules and apart from the C++ reference."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import ml_dtypes
import numpy as np

HALF = Fraction(1, 2)


class UndefinedError(Exception):
    """The rules call this input an error."""


def round_to_float(value, dtype):
    """R6: the nearest number of a float type, ties to even, as a Python float."""
    if value == 0:
        return 0.0
    info = ml_dtypes.finfo(dtype)
    size = abs(value)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    if Fraction(2) ** exponent > size:
        exponent -= 1
    spacing = Fraction(2) ** (max(exponent, int(info.minexp)) - int(info.nmant))
    rounded = round(size / spacing) * spacing
    magnitude = math.inf if rounded > Fraction(float(info.max)) else float(rounded)
    return -magnitude if value < 0 else magnitude


def simplest_fraction(value):
    """R1, by bisection on the largest denominator allowed."""
    stored = Fraction(value)
    if stored.denominator == 1:
        return stored
    dtype = np.float32 if round_to_float(stored, np.float32) == value else np.float64
    # The fractions that round to a value form an interval. Fraction.limit_denominator finds the one
    # nearest to its middle, which lies inside it if any does.
    below, above = (
        Fraction(float(np.nextafter(dtype(value), dtype(end)))) for end in (-math.inf, math.inf)
    )
    middle = (below + 2 * stored + above) / 4
    too_small, enough = 0, stored.denominator
    while enough - too_small > 1:
        trial = (too_small + enough) // 2
        if round_to_float(middle.limit_denominator(trial), dtype) == value:
            enough = trial
        else:
            too_small = trial
    return middle.limit_denominator(enough)


@dataclass
class Axis:
    n: int
    m: int
    scale: Fraction
    roi: tuple = (0, 1)

    def coordinate(self, j, transformation):
        """R3."""
        n, m, s = self.n, self.m, self.scale
        a, b = self.roi
        centred = (j + HALF) / s - HALF
        match transformation:
            case "half_pixel":
                return centred
            case "half_pixel_symmetric":
                return centred + Fraction(n, 2) * (1 - m / (n * s))
            case "pytorch_half_pixel":
                return Fraction(0) if m == 1 else centred
            case "asymmetric":
                return j / s
            case "tf_half_pixel_for_nn":
                return (j + HALF) / s
            case "align_corners":
                return Fraction(0) if m == 1 else Fraction(j * (n - 1), m - 1)
            case "tf_crop_and_resize":
                if m == 1:
                    return (a + b) * (n - 1) * HALF
                return a * (n - 1) + j * (b - a) * Fraction(n - 1, m - 1)
        raise ValueError(transformation)


def axes_from_scales(lengths, scales):
    """R1 and R2."""
    result = []
    for n, stored in zip(lengths, scales, strict=True):
        s = simplest_fraction(stored)
        m = max(math.floor(n * s), math.floor(n * Fraction(stored)))
        result.append(Axis(n, m, s))
    return result


def axes_from_sizes(lengths, sizes, policy):
    """R1 and R2."""
    if any(n == 0 < m for n, m in zip(lengths, sizes, strict=True)):
        raise UndefinedError("a non-empty output from an empty axis")
    ratios = [Fraction(m, n) if n else Fraction(1) for n, m in zip(lengths, sizes, strict=True)]
    if policy != "stretch":
        common = min(ratios) if policy == "not_larger" else max(ratios)
        ratios = [common] * len(ratios)
        sizes = [math.floor(n * common + HALF) for n in lengths]
    return [Axis(n, m, s) for n, m, s in zip(lengths, sizes, ratios, strict=True)]


def nearest_index(axis, c, nearest_mode):
    """R4."""
    index = {
        "round_prefer_floor": math.ceil(c - HALF),
        "round_prefer_ceil": math.floor(c + HALF),
        "floor": math.floor(c),
        "ceil": math.ceil(c),
        "opset10": math.floor(c) if axis.scale >= 1 else math.ceil(c),
    }[nearest_mode]
    return min(max(index, 0), axis.n - 1)


def triangle(t):
    return max(1 - t, Fraction(0))


def keys_cubic(t, a):
    if t <= 1:
        return (a + 2) * t**3 - (a + 3) * t**2 + 1
    return a * (t**3 - 5 * t**2 + 8 * t - 4) if t < 2 else Fraction(0)


def lanczos(t):
    """A double misses the nearest whole number once in a million weights."""
    return Fraction(round(float(np.sinc(float(t)) * np.sinc(float(t) / 3)) * 2**30) * (t < 3))


def overlap(t, width):
    return max(min(t + HALF, width / 2) - max(t - HALF, -width / 2), Fraction(0))


def filter_weights(axis, c, kernel, antialias, exclude_outside):
    """R5: {sample: weight}, without those whose weight is zero once the edges are folded in."""
    g = min(axis.scale, Fraction(1)) if antialias else Fraction(1)
    reach = 3 / min(axis.scale, Fraction(1))
    weights = {}
    for k in range(math.floor(c - reach), math.ceil(c + reach) + 1):
        sample = min(max(k, 0), axis.n - 1)
        if sample == k or not exclude_outside:
            weights[sample] = weights.get(sample, 0) + kernel(g * abs(k - c))
    total = sum(weights.values())
    if total == 0:
        raise UndefinedError("the weights sum to zero")
    return {sample: weight / total for sample, weight in weights.items() if weight != 0}


def weighted_sum(terms, dtype, zero_point=0):
    """R6 and R7, of (weight, int or float) pairs, as an int or a float."""
    # Float arithmetic on the non-finite terms alone gives R7's NaN or infinity.
    special = sum(v if w > 0 else -v for w, v in terms if not math.isfinite(v))
    exact = sum(w * Fraction(v) for w, v in terms if math.isfinite(v))
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        if math.isnan(special):
            return limits.min
        return min(max(special or round(exact) + zero_point, limits.min), limits.max)
    if math.isnan(special):
        return math.nan
    return special or round_to_float(exact, dtype)


def output_value(terms, dtype, zero_point):
    if dtype.kind == "b":
        return terms[0][1] != 0
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return complex(
            weighted_sum([(w, v.real) for w, v in terms], part),
            weighted_sum([(w, v.imag) for w, v in terms], part),
        )
    return weighted_sum(terms, dtype, zero_point)


def resize(
    x,
    *,
    scales=None,
    sizes=None,
    roi=None,
    axes=None,
    mode="nearest",
    coordinate_transformation_mode="half_pixel",
    nearest_mode="round_prefer_floor",
    cubic_coeff_a=-0.75,
    exclude_outside=False,
    antialias=False,
    extrapolation_value=0.0,
    keep_aspect_ratio_policy="stretch",
    x_scale=None,
    x_zero_point=None,
    y_scale=None,
    y_zero_point=None,
    dtype=None,
):
    """Each side of R8 is as it is given; none takes the other's parameters."""
    x_scale, y_scale = Fraction(float(x_scale or 1)), Fraction(float(y_scale or 1))
    x_zero_point, y_zero_point = x_zero_point or 0, y_zero_point or 0
    dtype = x.dtype if dtype is None else np.dtype(dtype)
    named = list(range(x.ndim)) if axes is None else [axis % x.ndim for axis in axes]
    lengths = [x.shape[axis] for axis in named]
    if scales is not None:
        described = axes_from_scales(lengths, scales)
    else:
        described = axes_from_sizes(lengths, sizes, keep_aspect_ratio_policy)
    cropping = coordinate_transformation_mode == "tf_crop_and_resize"
    if cropping and roi is not None:
        for axis, start, end in zip(described, roi[: len(named)], roi[len(named) :], strict=True):
            axis.roi = (simplest_fraction(start), simplest_fraction(end))
    every_axis = [Axis(n, n, Fraction(1)) for n in x.shape]
    for position, axis in zip(named, described, strict=True):
        every_axis[position] = axis

    y = np.empty([axis.m for axis in every_axis], dtype)
    if y.size == 0:
        return y

    a = simplest_fraction(cubic_coeff_a)
    kernel = {"linear": triangle, "lanczos": lanczos}.get(mode, lambda t: keys_cubic(t, a))

    def left_alone(axis):
        return axis.scale == 1 and axis.roi == (0, 1)

    def taps(axis, j):
        if left_alone(axis):
            return {j: Fraction(1)}
        c = axis.coordinate(j, coordinate_transformation_mode)
        if cropping and not 0 <= c <= axis.n - 1:
            return None
        if mode == "nearest":
            return {nearest_index(axis, c, nearest_mode): Fraction(1)}
        if mode == "area":
            cell = partial(overlap, width=1 / axis.scale)
            return filter_weights(axis, c, cell, False, exclude_outside)
        return filter_weights(axis, c, kernel, antialias, exclude_outside)

    tables = [[taps(axis, j) for j in range(axis.m)] for axis in every_axis]
    same_encoding = (dtype, y_scale, y_zero_point) == (x.dtype, x_scale, x_zero_point)
    copies_bits = same_encoding and (mode == "nearest" or all(map(left_alone, every_axis)))
    gain = x_scale / y_scale
    fill = float(np.float32(extrapolation_value))
    outside = output_value([(1 / y_scale, fill)], dtype, y_zero_point)
    for index in np.ndindex(y.shape):
        per_axis = [table[j] for table, j in zip(tables, index, strict=True)]
        if None in per_axis:
            y[index] = outside
            continue
        samples = list(itertools.product(*per_axis))
        if copies_bits:
            y[(*index, ...)] = x[(*samples[0], ...)]
            continue
        weights = map(math.prod, itertools.product(*(each.values() for each in per_axis)))
        values = (x[sample].item() for sample in samples)
        terms = [(w * gain, v) for w, v in zip(weights, values, strict=True)]
        y[index] = output_value([*terms, (-gain, x_zero_point)], dtype, y_zero_point)
    return y
