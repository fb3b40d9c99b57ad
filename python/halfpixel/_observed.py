"""An output that some runtime gave, on its way to being judged."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halfpixel import _native
from halfpixel._explanation import Explanation, explanation_of

Array = NDArray[Any]

_CONTAINERS = ("int64", "float64", "complex128")


@dataclass(frozen=True)
class Uncertainty:
    """Each float may be max(absolute, relative * |itself|) from what the runtime gave."""

    absolute: float = 0.0
    relative: float = 0.0


CERTAIN = Uncertainty()


def is_numbers(value: object) -> bool:
    """Python's numbers, or lists of them, which have no element type."""
    return isinstance(value, list | tuple | int | float) and not isinstance(value, np.generic)


def is_text(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "OSUT"


def as_array(value: Any, name: str = "y", function: str = "explain") -> Array:
    if is_numbers(value) or isinstance(value, np.generic):
        return np.asarray(value)
    return _native.as_ndarray(function, name, value)


def converted(array: Array, dtype: np.dtype[Any], what: str) -> Array:
    """The same values in another type. Raises TypeError, about `what`, if one would change."""
    mismatch = f"{what} has type {array.dtype}, where {dtype} is expected"
    if is_text(array.dtype) or is_text(dtype) or array.dtype.kind == "c" != dtype.kind:
        raise TypeError(mismatch)
    wide = np.complex128 if dtype.kind == "c" else np.float64
    with np.errstate(all="ignore"):
        # ml_dtypes casts between few pairs of its types, and float64 rounds long integers.
        exact = array.dtype.kind in "iu" and dtype.kind in "iu"
        source = array if exact else array.astype(wide)
        result = source.astype(dtype)
        back = result if exact else result.astype(wide)
        changed = (back != source) & ((back == back) | (source == source))
    if changed.any():
        raise TypeError(f"{mismatch}, and that cannot hold its value {array[changed].flat[0]}")
    return result


def carries_type(value: Any) -> bool:
    """NumPy gives its widest types to whatever it reads, so those say nothing of the runtime."""
    return not is_numbers(value) and as_array(value).dtype.name not in _CONTAINERS


@dataclass(frozen=True)
class OtherType:
    """An output whose type is not the one that its node gives."""

    name: str
    observed: np.dtype[Any]
    declared: np.dtype[Any]
    converts: bool  # The declared type holds all its values.

    def overrule(self, values: Explanation) -> Explanation:
        diagnosis = values._diagnosis.with_output_type(
            self.name, self.observed.name, self.declared.name, self.converts
        )
        return explanation_of(diagnosis, values.notes)


def read_output(value: Any, answer: Array, name: str = "y") -> tuple[Array, OtherType | None]:
    """`value` in the answer's type. The answer stands in for values that its type cannot hold."""
    array, dtype = as_array(value, name), answer.dtype
    if (is_text(array.dtype) and is_text(dtype)) or array.dtype.newbyteorder("=") == dtype:
        return array, None
    # Python's numbers are rounded to a float type, as a scale's are. Nothing else is rounded.
    if is_numbers(value) and "float" in dtype.name and array.dtype.kind in "fiu":
        return array.astype(dtype), None
    if not carries_type(value) or is_text(array.dtype):
        return converted(array, dtype, f"explain: {name}"), None
    try:
        return converted(array, dtype, name), OtherType(name, array.dtype, dtype, converts=True)
    except TypeError:
        return answer, OtherType(name, array.dtype, dtype, converts=False)


def with_types(values: Explanation, others: Iterable[OtherType | None]) -> Explanation:
    for other in filter(None, others):
        values = other.overrule(values)
    return values
