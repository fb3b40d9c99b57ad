"""Data on which an exact method could slow down.

Ties and cancellations are built from the row's own weights, as a profile along one axis. Several
constructions are tried on each axis, and the one with the most exact hits is kept.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bench.exact import taps
from bench.rows import Array, ResizeRow, random_inputs

Windows = list[tuple[dict[int, int], int]]

_BINADE = 2**24  # From here to twice this, float32 holds the even integers: the odd ones are ties.
_CANDIDATES = 4096


@dataclass(frozen=True)
class HardData:
    name: str
    x: Array
    limit: int  # Times the time on random data.
    built_share: float | None = None  # The share of outputs that are exact ties, or cancel.


def _sums(windows: Windows, profile: Array) -> Iterator[tuple[int, int]]:
    for weights, denominator in windows:
        yield sum(weight * int(profile[k]) for k, weight in weights.items()), denominator


def _searched_ties(windows: Windows, n: int, levels: int, rng: np.random.Generator) -> Array:
    """Sets each output's unused samples so that it lands on a half, or as near as they can."""
    profile, used = rng.integers(levels, size=n), set[int]()
    for weights, denominator in windows:
        free = [k for k in weights if k not in used]
        if not free:
            continue
        rest = sum(weight * int(profile[k]) for k, weight in weights.items() if k in used)
        trials = rng.integers(levels, size=(_CANDIDATES, len(free)))
        factors = np.array([weights[k] for k in free])
        if denominator <= levels:  # Then the last sample can be solved for.
            common = math.gcd(int(factors[-1]), denominator)
            period = denominator // common
            missing = (denominator // 2 - rest - trials[:, :-1] @ factors[:-1]) % denominator
            step = missing // common * pow(int(factors[-1]) // common, -1, period) % period
            trials[:, -1] = step + period * rng.integers(levels // period, size=_CANDIDATES)
        distance = np.abs(2 * ((rest + trials @ factors) % denominator) - denominator)
        profile[free] = trials[distance.argmin()]
        used.update(free)
    return profile


def _tie_profiles(
    row: ResizeRow, windows: Windows, n: int, rng: np.random.Generator
) -> Iterator[Array]:
    """In halves of the output's unit, so that a tie is an odd whole number."""
    is_float = row.dtype.kind == "f"
    base = _BINADE if is_float else 0
    yield base + 2 * _searched_ties(windows, n, _BINADE // 2 if is_float else 256, rng)
    denominator = max(denominator for _, denominator in windows)
    for step in range(1, 9):
        yield base + 2 * (64 + step * (np.arange(n) % 2))
    if is_float and denominator % 2:
        # An odd denominator has no tie within a binade; odd multiples of it, from below, give some.
        low, high = (_BINADE // denominator - 2) | 1, 2 * (_BINADE // denominator - 1)
        yield denominator * np.where(np.arange(n) % 2, low, high)


def _cancelling_profiles(windows: Windows, n: int) -> Iterator[Array]:
    disjoint, used = np.ones(n, np.int64), set[int]()
    for weights, _ in windows:
        if len(weights) % 2 == 0 and used.isdisjoint(weights):
            keys = list(weights)
            for a, b in zip(keys[::2], keys[1::2], strict=True):
                disjoint[a], disjoint[b] = weights[b], -weights[a]
            used.update(keys)
    yield disjoint
    for weights, _ in windows[len(windows) // 2 :][:8]:
        even, odd = (sum(w for k, w in weights.items() if k % 2 == parity) for parity in (0, 1))
        if even and odd:
            yield np.where(np.arange(n) % 2, -even, odd)


def _along(row: ResizeRow, axis: int, profile: Array) -> Array:
    lengths = [1] * len(row.shape(row.source))
    lengths[axis] = -1
    return np.broadcast_to(profile.reshape(lengths), row.shape(row.source))


def _axes(row: ResizeRow) -> Iterator[tuple[int, int, Windows]]:
    for axis, n, m in zip(row.axes, row.source, row.target, strict=True):
        yield axis, n, [taps(row, n, m, j) for j in range(m)]


def _ties(row: ResizeRow, rng: np.random.Generator) -> HardData:
    least = _BINADE if row.dtype.kind == "f" else 0
    found = []
    for axis, n, windows in _axes(row):
        for profile in _tie_profiles(row, windows, n, rng):
            hits = sum(s % (2 * d) == d and s > least * d for s, d in _sums(windows, profile))
            found.append((hits / len(windows), axis, profile))
    # Where the shape allows few exact ties, the searched near-ties are the harder data.
    share, axis, profile = max(found, key=lambda entry: entry[0] * (entry[0] > 0.05))
    x = (_along(row, axis, profile) / 2).astype(row.dtype, order="C")
    return HardData("ties and near-ties", x, 30, share)


def _cancellations(row: ResizeRow, rng: np.random.Generator) -> HardData:
    x, spared = np.ones(row.shape(row.source)), 1.0
    for axis, n, windows in _axes(row):
        share, profile = max(
            (
                (sum(s == 0 for s, _ in _sums(windows, profile)) / len(windows), profile)
                for profile in _cancelling_profiles(windows, n)
            ),
            key=lambda entry: entry[0],
        )
        product = x * _along(row, axis, profile)
        if np.array_equal(product.astype(row.dtype), product):
            x, spared = product, spared * (1 - share)
        else:  # float32 cannot hold both profiles; powers of two keep the other one exact.
            x = x * _along(row, axis, 2.0 ** rng.integers(-2, 3, n))
    return HardData("cancellations", x.astype(row.dtype, order="C"), 30, 1 - spared)


def kinds(row: ResizeRow, rng: np.random.Generator) -> Iterator[HardData]:
    (x,) = random_inputs(row, rng)
    one_pixel = x[:1, :1] if row.channels_last else x[:, :1, :1]
    yield HardData("constant planes", np.broadcast_to(one_pixel, x.shape).copy(), 3)
    yield HardData("0/1 mask", rng.integers(2, size=x.shape).astype(x.dtype), 3)
    signed = x if x.dtype.kind == "f" else x.view(np.int8)
    yield HardData("ReLU output", np.maximum(signed, 0).astype(x.dtype), 3)
    yield _ties(row, rng)
    if x.dtype.kind == "f":
        yield HardData("1% NaN", np.where(rng.random(x.shape) < 0.01, np.nan, x), 3)
        yield _cancellations(row, rng)
        yield HardData("60 binades", np.ldexp(x, rng.integers(-30, 30, x.shape)), 30)
