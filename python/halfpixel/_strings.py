"""Nearest Resize of strings: the positions are resized, and the strings follow them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from halfpixel._native import max_bytes, resize


def resize_strings(
    x: NDArray[Any], *, dtype: DTypeLike | None = None, out: object = None, **attributes: Any
) -> NDArray[Any]:
    """Called by `resize`, which has already checked the attributes."""
    _check_size("x", x.size * max(x.itemsize, np.dtype(np.int64).itemsize))
    if x.dtype == object:
        for item in x.flat:
            if not isinstance(item, str | bytes):
                raise TypeError(
                    f"resize: x is an object array that holds {type(item).__name__}; "
                    "it may hold only str and bytes"
                )
    if dtype is not None and np.dtype(dtype) != x.dtype:
        raise TypeError(f"resize: dtype is {np.dtype(dtype)}, but strings keep theirs, {x.dtype}")

    # Position 0 is the empty string, which a crop gives outside the input (R3).
    positions = np.empty_like(x, dtype=np.int64, subok=False)
    positions[...] = np.arange(1, x.size + 1).reshape(x.shape)
    attributes["extrapolation_value"] = 0
    chosen = resize(positions, **attributes)
    _check_size("the output", chosen.size * x.itemsize)

    if out is None:
        result = np.empty_like(chosen, dtype=x.dtype)
    else:
        result = _checked_out(out, x, chosen.shape)
    result[...] = np.concatenate([np.array([""], x.dtype), np.asarray(x).ravel()])[chosen]
    return result


def _check_size(what: str, size: int) -> None:
    if size > max_bytes():
        raise ValueError(
            f"resize: {what} needs {size} bytes, above the limit of {max_bytes()}; "
            "raise it with set_max_bytes"
        )


def _checked_out(out: object, x: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if not isinstance(out, np.ndarray) or np.ma.isMaskedArray(out) or out.dtype != x.dtype:
        raise TypeError(f"resize: out must be a plain NumPy array of x's type, {x.dtype}")
    if out.shape != shape:
        raise ValueError(f"resize: out has shape {out.shape}, but the result has shape {shape}")
    if not out.flags.writeable:
        raise ValueError("resize: out is read-only")
    if np.may_share_memory(out, x):
        raise ValueError("resize: out overlaps x")
    return out
