"""Checks sampled outputs in Python fractions, using nothing of the library."""

import itertools
import math
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from typing import Any

import ml_dtypes
import numpy as np

from bench.rows import Array, ResizeRow

_HALF = Fraction(1, 2)


def _filter(row: ResizeRow, t: Fraction) -> Fraction:
    if row.mode == "linear":
        return max(1 - t, Fraction(0))
    a = Fraction(row.cubic_coeff_a)
    if t <= 1:
        return (a + 2) * t**3 - (a + 3) * t**2 + 1
    return a * (t - 1) * (t - 2) ** 2 if t < 2 else Fraction(0)


@lru_cache(maxsize=1 << 14)
def taps(row: ResizeRow, n: int, m: int, j: int) -> tuple[dict[int, int], int]:
    """Output j's non-zero weights by sample, and their denominator (R3 to R5)."""
    centre = (j + _HALF) * n / m - _HALF
    if row.mode == "nearest":
        return {min(max(math.ceil(centre - _HALF), 0), n - 1): 1}, 1
    stretch = min(Fraction(m, n), Fraction(1)) if row.antialias else Fraction(1)
    reach = (1 if row.mode == "linear" else 2) / stretch
    weights: dict[int, Fraction] = defaultdict(Fraction)
    for k in range(math.floor(centre - reach), math.ceil(centre + reach) + 1):
        if 0 <= k < n or not row.antialias:
            weights[min(max(k, 0), n - 1)] += _filter(row, stretch * abs(k - centre))
    total = sum(weights.values())
    shares = {k: weight / total for k, weight in weights.items() if weight}
    denominator = math.lcm(*(share.denominator for share in shares.values()))
    return {k: int(share * denominator) for k, share in shares.items()}, denominator


def _round(value: Fraction, dtype: np.dtype[Any]) -> float:
    if dtype.kind in "iu":
        return min(max(round(value), np.iinfo(dtype).min), np.iinfo(dtype).max)
    info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    if abs(value) < Fraction(2) ** exponent:
        exponent -= 1
    unit = Fraction(2) ** int(max(exponent, info.minexp) - info.nmant)
    return float(round(value / unit) * unit)


def _answer(row: ResizeRow, x: Array, index: tuple[int, ...]) -> float:
    windows = [({position: 1}, 1) for position in index]
    for axis, m in zip(row.axes, row.target, strict=True):
        windows[axis] = taps(row, x.shape[axis], m, index[axis])
    samples = x[np.ix_(*(list(weights) for weights, _ in windows))].ravel().tolist()
    if any(math.isnan(sample) for sample in samples):
        return math.nan
    factors = itertools.product(*(weights.values() for weights, _ in windows))
    total = sum(
        Fraction(sample) * math.prod(factor)
        for sample, factor in zip(samples, factors, strict=True)
    )
    return _round(Fraction(total, math.prod(denominator for _, denominator in windows)), x.dtype)


def check(row: ResizeRow, x: Array, y: Array, rng: np.random.Generator, samples: int) -> None:
    """Raises unless y's first and last elements, and a random sample, are the answer."""
    for position in (0, y.size - 1, *rng.integers(y.size, size=samples)):
        index = tuple(int(i) for i in np.unravel_index(position, y.shape))
        want, got = _answer(row, x, index), y.item(index)
        if want != got and not (math.isnan(want) and math.isnan(got)):
            raise AssertionError(f"{row}: output {index} is {got!r}, but the answer is {want!r}")
