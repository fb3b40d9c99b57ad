"""What a convention does: its distance from the answer, its taps, and its thresholds."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from halfpixel import _native
from halfpixel._conventions import Like


@dataclass(frozen=True)
class Deviation:
    """A convention's output less the answer, in units of the output's values."""

    elements: int
    differing: int
    non_finite: int  # Those that differ with a NaN or an infinity. The figures leave them out.
    worst_error: float  # A magnitude.
    worst_index: tuple[int, ...]  # Empty if worst_error is 0.
    mean_error: float  # Of the magnitudes.
    mean_bias: float


def resize_deviation(x: Any, *, like: Like, **options: Any) -> Deviation:
    """How far resize(x, like=like, **options) is from the answer, on this data."""
    return Deviation(**_native.resize_deviation(x, like=like, **options))


def quantize_deviation(
    x: Any, scale: Any, zero_point: Any = None, *, like: Like, **options: Any
) -> Deviation:
    """How far quantize_linear(x, scale, zero_point, like=like, **options) is from the answer."""
    return Deviation(**_native.quantize_deviation(x, scale, zero_point, like=like, **options))


def resize_choices(x: Any, *, like: Like | None, **options: Any) -> dict[str, str]:
    """The choices that `like` makes for resize(x, **options). As like=, they give the same bits.

    A profile's depend on the call, so this is how to start a convention from one.
    """
    return _native.resize_choices(x, like=like, **options)


class Taps(NamedTuple):
    """What one output index reads: sum(numerator * input[sample]) / denominator."""

    coordinate: Fraction
    samples: list[int]  # Empty where the output is extrapolated.
    numerators: list[int]
    denominator: int


@dataclass(frozen=True)
class TapTable:
    axis: int
    input_length: int
    outputs: list[Taps]


def tap_tables(x: Any, **options: Any) -> list[TapTable]:
    """The exact taps of resize(x, **options): a table for each resized axis, in pass order.

    They are those of `like`, or else the answer's. Only the type and layout of `x` are read.
    """
    return [
        TapTable(
            axis,
            length,
            [
                Taps(Fraction(coordinate), samples, list(map(int, numerators)), int(denominator))
                for coordinate, samples, numerators, denominator in outputs
            ],
        )
        for axis, length, outputs in _native.tap_tables(x, **options)
    ]


@dataclass(frozen=True)
class Interval:
    """The float32 values from `low` to `high`, both included. For NaN, both ends are NaN."""

    low: float
    high: float
    count: int  # Of bit patterns.
    first: float  # What each quantizer gives, throughout.
    second: float


def compare_quantizers(
    first: Like | None,
    second: Like | None,
    scale: Any,
    zero_point: Any = None,
    *,
    output_dtype: Any = None,
) -> list[Interval]:
    """Every float32 input on which two QuantizeLinears differ, in rising order, with NaN last.

    `first` and `second` are what like= takes, or None for the answer. The rest is as in
    quantize_linear, with one float32 scale.
    """
    rows = _native.compare_quantizers(first, second, scale, zero_point, output_dtype=output_dtype)
    return [Interval(*row) for row in rows]
