"""Tensors of any element type, as numbers to draw and as text to read."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from halfpixel._observed import Array, is_text

Floats: TypeAlias = NDArray[np.float64]

_MOST_LISTED = 96
_LINE = 16


def _widened(array: Array) -> Array:
    """In one of NumPy's own types, since those of ml_dtypes mix with few others."""
    if array.dtype.type.__module__ == "numpy" or is_text(array.dtype):
        return array
    return array.astype(np.int64 if "int" in array.dtype.name else np.float32)


def as_floats(array: Array) -> Floats:
    """Complex numbers give their magnitude, and strings their rank."""
    if is_text(array.dtype):
        ranks = np.unique(plain_values(array), return_inverse=True)[1]
        return ranks.reshape(array.shape).astype(np.float64)
    with np.errstate(all="ignore"):
        return np.asarray(np.abs(array) if array.dtype.kind == "c" else array, np.float64)


def differing(expected: Array, observed: Array) -> NDArray[np.bool_]:
    """As for the verdict `exact`: the sign of a zero counts, and any NaN equals any NaN."""
    if is_text(expected.dtype) or is_text(observed.dtype):
        pairs = zip(plain_values(expected), plain_values(observed), strict=True)
        return np.array([ours != theirs for ours, theirs in pairs], bool).reshape(expected.shape)
    ours, theirs = _widened(expected), _widened(observed)
    if "c" in (ours.dtype.kind, theirs.dtype.kind):
        return differing(ours.real, theirs.real) | differing(ours.imag, theirs.imag)
    with np.errstate(all="ignore"):
        unequal = (ours != theirs) | (np.signbit(ours) != np.signbit(theirs))
        return np.asarray(unequal & ~(np.isnan(ours) & np.isnan(theirs)))


def attribute_value(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, complex):
        return [value.real, value.imag]
    if isinstance(value, list | tuple):
        return [attribute_value(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def plain_values(array: Array) -> list[Any]:
    """In row-major order."""
    return [attribute_value(value) for value in _widened(array).ravel().tolist()]


def type_and_shape(array: Array) -> str:
    name = "string" if is_text(array.dtype) else array.dtype.name
    return f"{name}{list(array.shape) or ''}"


@dataclass(frozen=True)
class Listing:
    """A tensor's elements, in rows of its last axis that is longer than 1."""

    label: str
    kind: str
    rows: list[list[tuple[str, bool]]]  # Each element's text, and whether it is marked.
    part: str  # Which elements these are, if not all.


def listing_of(label: str, array: Array, marks: NDArray[np.bool_] | None = None) -> Listing:
    """A long one is cut to the stretch that has the first mark."""
    flags = np.zeros(array.size, bool) if marks is None else marks.ravel()
    length = next((length for length in reversed(array.shape) if length > 1), 1)
    width = min(length, _LINE)
    start, stop = 0, array.size
    if array.size > _MOST_LISTED:
        start = max(0, int(flags.argmax()) // width - 1) * width
        stop = min(array.size, start + _MOST_LISTED // width * width)
    values = _widened(array.ravel()[start:stop])
    # NumPy's scalars print the fewest digits that tell a float from its neighbours.
    texts = [repr(it) for it in plain_values(values)] if is_text(values.dtype) else map(str, values)
    cells = list(zip(texts, flags[start:stop].tolist(), strict=True))
    return Listing(
        label,
        type_and_shape(array),
        [cells[index : index + width] for index in range(0, len(cells), width)],
        f"elements {start:,} to {stop - 1:,}" if stop - start < array.size else "",
    )
