"""Strings, which the library never sees. Numbers stand for them, and 0 for the empty one (R3)."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from halfpixel._native import max_bytes, resize

_MADE_UP = re.compile(r"(s[1-9][0-9]{0,13})?")


def as_strings(numbers: NDArray[Any]) -> NDArray[Any]:
    """The made-up strings of the suite's cases."""
    words = [f"s{number}" if number else "" for number in numbers.flat]
    return np.array(words, object).reshape(numbers.shape)


def as_numbers(*arrays: NDArray[Any]) -> list[NDArray[Any]]:
    """Equal strings get equal numbers: their places in sorted order.

    What as_strings() made gets its own numbers back, so that shrinking it comes to an end.
    """
    texts = [[_text(word) for word in array.flat] for array in arrays]
    words = sorted({""}.union(*texts))
    is_made_up = all(map(_MADE_UP.fullmatch, words))
    numbers = {it: int(it[1:] or 0) if is_made_up else place for place, it in enumerate(words)}
    return [
        np.array([numbers[word] for word in text], np.int64).reshape(array.shape)
        for array, text in zip(arrays, texts, strict=True)
    ]


def _text(word: object) -> str:
    return word.decode(errors="surrogateescape") if isinstance(word, bytes) else str(word)


def moved(
    x: NDArray[Any], move: Callable[[NDArray[Any]], NDArray[Any]], out: object = None
) -> NDArray[Any]:
    """`move` is given the strings' positions, counted from 1, and the strings follow them."""
    _check_size("x", x.size * max(x.itemsize, np.dtype(np.int64).itemsize))
    if x.dtype == object:
        for item in x.flat:
            if not isinstance(item, str | bytes):
                raise TypeError(
                    f"resize: x is an object array that holds {type(item).__name__}; "
                    "it may hold only str and bytes"
                )
    positions = np.empty_like(x, dtype=np.int64, subok=False)
    positions[...] = np.arange(1, x.size + 1).reshape(x.shape)
    chosen = move(positions)
    _check_size("the output", chosen.size * x.itemsize)

    if out is None:
        result = np.empty_like(chosen, dtype=x.dtype)
    else:
        result = _checked_out(out, x, chosen.shape)
    result[...] = np.concatenate([np.array([""], x.dtype), np.asarray(x).ravel()])[chosen]
    return result


def resize_strings(
    x: NDArray[Any], *, dtype: DTypeLike | None = None, out: object = None, **attributes: Any
) -> NDArray[Any]:
    """Called by `resize`, which has already checked the attributes."""
    if dtype is not None and np.dtype(dtype) != x.dtype:
        raise TypeError(f"resize: dtype is {np.dtype(dtype)}, but strings keep theirs, {x.dtype}")
    attributes["extrapolation_value"] = 0
    return moved(x, lambda positions: resize(positions, **attributes), out)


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
