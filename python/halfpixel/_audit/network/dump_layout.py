"""Where the channels are in a device's files. No answer ever chooses that."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import numpy as np

from halfpixel._audit.drift import distance_between
from halfpixel._observed import Array

Layout = Literal["first", "last"]
LAYOUTS: tuple[Layout, Layout] = ("first", "last")

_MUCH_NEARER = 0.25
_STRONG_CORRELATION = 0.8


class UnknownLayout(ValueError):
    """The user must say where the channels are."""


def read_as(array: Array, shape: tuple[int, ...], layout: Layout) -> Array:
    if layout == "first" or len(shape) < 3:
        return array.reshape(shape)
    return np.moveaxis(array.reshape(shape[0], *shape[2:], shape[1]), -1, 1)


def layout_matters(shape: tuple[int, ...]) -> bool:
    return len(shape) > 2 and shape[1] > 1 and max(shape[2:]) > 1


def layouts_that_fit(stored: tuple[int, ...], shape: tuple[int, ...]) -> list[Layout]:
    """Axes of length 1 may be left out, and a flat array has any layout."""

    def long(lengths: tuple[int, ...]) -> list[int]:
        return [length for length in lengths if length != 1]

    if len(long(stored)) <= 1:
        return list(LAYOUTS) if np.prod(stored) == np.prod(shape) else []
    shapes = shape, (*shape[:1], *shape[2:], *shape[1:2])
    return [it for it, each in zip(LAYOUTS, shapes, strict=True) if long(each) == long(stored)]


def layout_like(array: Array, x: Array) -> Layout | None:
    """The dump of an input, or of its codes, rises and falls with it in only one layout."""
    with np.errstate(all="ignore"):
        readings = (read_as(array.astype(np.float64), x.shape, it) for it in LAYOUTS)
        scores = [np.corrcoef(each.ravel(), x.ravel())[0, 1] for each in readings]
    is_clear = min(scores) < max(scores) > _STRONG_CORRELATION
    return LAYOUTS[int(np.argmax(scores))] if is_clear else None


class Layouts:
    """By rank: a device that moves the channels of pictures may leave its matrices as they are."""

    def __init__(self, stated: Layout | None) -> None:
        self._stated = stated
        self._votes: dict[int, list[Layout]] = defaultdict(list)
        self.picture_ranks: set[int] = set()

    def vote(self, rank: int, layouts: Iterable[Layout]) -> None:
        self._votes[rank].extend(layouts)

    def _is_of_pictures(self, rank: int) -> bool:
        return rank in self.picture_ranks or not self.picture_ranks

    def of(self, rank: int) -> Layout | None:
        if self._stated and self._is_of_pictures(rank):
            return self._stated
        votes = self._votes[rank]
        return max(votes, key=votes.count, default=None)

    def arranged(self, stored: str, array: Array, answer: Array) -> Array:
        """In the answer's shape, if it fits. The answer can only show that the user must choose."""
        if not (fit := layouts_that_fit(array.shape, answer.shape)):
            return array
        if len(fit) == 1 and not (self._stated and self._is_of_pictures(answer.ndim)):
            return read_as(array, answer.shape, fit[0])
        layout = self.of(answer.ndim)
        if layout is None and layout_matters(answer.shape):
            readings = (read_as(array, answer.shape, it) for it in LAYOUTS)
            first, last = (distance_between(it, answer).relative_error for it in readings)
            if last < _MUCH_NEARER * first:
                doubt = f"nothing states the layout of {stored}, which fits only with channels last"
                if self._is_of_pictures(answer.ndim):
                    raise UnknownLayout(f"{doubt}; give --dump-layout last, or else first")
                raise ValueError(f"{doubt}; save it with its shape, or with channels first")
        return read_as(array, answer.shape, layout or "first")
