"""Compares outputs bit for bit: with the answer, and with those of the runs around them."""

import hashlib

import numpy as np

from halfpixel._check.runner import Outputs
from halfpixel._observed import Array, is_text
from halfpixel._suite import Case

_DIGEST_LENGTH = 16


def _same_elements(first: Array, second: Array) -> Array | None:
    """Where the two have the same bits; None if they have other shapes or types."""
    if first.shape != second.shape or first.dtype != second.dtype:
        return None
    if is_text(first.dtype):
        return np.asarray(first == second)
    bits = np.dtype((np.void, first.itemsize))
    return np.asarray(first.view(bits) == second.view(bits))


def same(first: Outputs, second: Outputs) -> bool:
    """`second` may have more outputs."""
    masks = (_same_elements(array, second.arrays[name]) for name, array in first.arrays.items())
    return all(mask is not None and mask.all() for mask in masks)


def digest_of(outputs: Outputs) -> str:
    """As in the verdict `exact`, any NaN stands for any other."""
    digest = hashlib.sha256()
    for array in outputs.arrays.values():
        digest.update(f"{array.dtype.name} {array.shape}".encode())
        if is_text(array.dtype):
            digest.update(ascii(array.tolist()).encode())
        else:
            with np.errstate(invalid="ignore"):
                is_nan = np.asarray(array != array)
            digest.update(is_nan.tobytes() + array[~is_nan].tobytes())
    return digest.hexdigest()[:_DIGEST_LENGTH]


def fractional_shift(case: Case) -> float | None:
    """None unless ONNX leaves the resized length of the case open."""
    if "resized-length" not in case.left_open or is_text(case.data.dtype):
        return None
    other = next(iter(case.answer({"integer_length": False}).values()))
    with np.errstate(all="ignore"):
        shifts = np.abs(other.astype(np.complex128) - case.first_expected.astype(np.complex128))
    return float(shifts.max(where=np.isfinite(shifts), initial=0))


def first_array(outputs: Outputs) -> Array:
    return next(iter(outputs.arrays.values()))


def answer_of(case: Case) -> Outputs:
    return Outputs({name: np.asarray(array) for name, array in case.expected.items()})


def left_over(other: Case, before: Outputs, between: Outputs, after: Outputs) -> int:
    """How many elements changed, if each now has the value that the `other` data gave it.

    A device that is read before it has finished gives that value one run late, so the other
    data's answer counts too.
    """
    unchanged = _same_elements(first_array(after), first_array(before))
    for source in (first_array(between), other.first_expected):
        carried = _same_elements(first_array(after), source)
        if unchanged is not None and carried is not None and (unchanged | carried).all():
            return int(np.sum(~unchanged))
    return 0


def stuck(case: Case, other: Case, before: Outputs, between: Outputs) -> int:
    """How many elements were right, and stayed as they were when their answer changed."""
    answer = case.first_expected
    right = _same_elements(first_array(before), answer)
    stayed = _same_elements(first_array(between), answer)
    may_stay = _same_elements(other.first_expected, answer)
    if right is None or stayed is None or may_stay is None:
        return 0
    return int(np.sum(right & stayed & ~may_stay))
