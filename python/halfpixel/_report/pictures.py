"""Draws the answer, an output and where they differ, on the plane that has the worst difference."""

import base64
import io
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from halfpixel._observed import Array
from halfpixel._report.tensors import Floats, as_floats, differing, type_and_shape

_MOST_PIXELS = 160  # Along a side.
_SHOWN_SIZE = 240  # In the page's pixels.
_THINNEST = 8  # A plane whose sides are in a greater ratio is wrapped, as text is.

# The page's legend has the same colours.
SAME = (236, 238, 241)
ABOVE = (203, 36, 49)
BELOW = (9, 105, 218)
NOT_A_NUMBER = (163, 43, 214)

Colours = NDArray[np.uint8]


@dataclass(frozen=True)
class Picture:
    caption: str
    uri: str
    width: int
    height: int


def data_uri(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


@dataclass(frozen=True)
class _Plane:
    index: tuple[int | slice, ...]
    width: int  # Of the picture, before it is reduced.
    is_wrapped: bool

    def of(self, array: Array) -> Array:
        """As rows. The end of a wrapped plane is filled with zeros."""
        flat = np.asarray(array[self.index]).ravel()
        return np.pad(flat, (0, -flat.size % self.width)).reshape(-1, self.width)

    def __str__(self) -> str:
        where = ",".join(":" if isinstance(item, slice) else str(item) for item in self.index)
        return f"[{where}]" + (f" in rows of {self.width}" if self.is_wrapped else "")


def _plane_through(
    element: tuple[int, ...], shape: tuple[int, ...], source: Array | None
) -> _Plane:
    """Resized axes come first, and then the longest."""
    before = source.shape if source is not None and source.ndim == len(shape) else shape
    ranked = sorted(
        range(len(shape)), key=lambda axis: (1 < shape[axis] != before[axis], shape[axis], axis)
    )
    axes = sorted(ranked[-2:])
    height, width = [1, 1, *(shape[axis] for axis in axes)][-2:]
    longer = max(height, width)
    is_wrapped = longer > _SHOWN_SIZE // 4 and longer > _THINNEST * min(height, width)
    return _Plane(
        tuple(slice(None) if axis in axes else at for axis, at in enumerate(element)),
        math.ceil(math.sqrt(height * width)) if is_wrapped else width,
        is_wrapped,
    )


def _blocks(rows: Array) -> Array:
    """Height × width × the elements that share a pixel."""
    step = math.ceil(max(rows.shape) / _MOST_PIXELS)
    padded = np.pad(rows, [(0, -length % step) for length in rows.shape])
    height, width = (length // step for length in padded.shape)
    return padded.reshape(height, step, width, step).swapaxes(1, 2).reshape(height, width, -1)


def _greys(rows: Floats, scale_from: Floats) -> Colours:
    finite = scale_from[np.isfinite(scale_from)] / 2  # The range must not overflow.
    low, high = (finite.min(), finite.max()) if finite.size else (0, 0)
    values = _blocks(rows)[..., 0]
    level = (values / 2 - low) / (high - low) if high > low else 0.5 + np.sign(values / 2 - low)
    grey = np.rint(255 * np.clip(np.nan_to_num(level), 0, 1))[..., None]
    return np.where(np.isfinite(values)[..., None], grey, NOT_A_NUMBER).astype(np.uint8)


def _heat(errors: Floats, sizes: Floats) -> Colours:
    """A pixel shows the worst of its elements, so that a lone difference is never lost."""
    size_blocks = _blocks(sizes)
    worst = size_blocks.argmax(axis=2)[..., None]
    size = np.take_along_axis(size_blocks, worst, 2)
    error = np.take_along_axis(_blocks(errors), worst, 2)
    largest = size[np.isfinite(size)].max(initial=0) or 1
    strength = np.where(size > 0, 0.2 + 0.8 * np.sqrt(np.minimum(size / largest, 1)), 0)
    hue = np.where(np.isfinite(size), np.where(error < 0, BELOW, ABOVE), NOT_A_NUMBER)
    colours: Colours = np.rint(SAME + strength * (hue - SAME)).astype(np.uint8)
    return colours


def _picture(caption: str, colours: Colours, plane: _Plane, shape: tuple[int, ...]) -> Picture:
    """What only fills the last row of a wrapped plane is transparent."""
    present = _blocks(plane.of(np.broadcast_to(np.uint8(255), shape)))[..., :1]
    file = io.BytesIO()
    Image.fromarray(np.concatenate([colours, present], axis=2)).save(file, "PNG")
    height, width = colours.shape[:2]
    zoom = min(32, max(1, _SHOWN_SIZE // max(height, width)))
    return Picture(caption, data_uri("image/png", file.getvalue()), width * zoom, height * zoom)


def _side_by_side(arrays: dict[str, Array], source: Array | None) -> list[Picture]:
    pictures = []
    for label, array in arrays.items():
        if array.size:
            plane, values = _plane_through((0,) * array.ndim, array.shape, source), as_floats(array)
            colours = _greys(plane.of(values), np.asarray(values[plane.index]))
            caption = f"{label}, {type_and_shape(array)}, {plane}"
            pictures.append(_picture(caption, colours, plane, array.shape))
    return pictures


@np.errstate(all="ignore")
def pictures_of(expected: Array, observed: Array, source: Array | None = None) -> list[Picture]:
    """`source` is the operator's input. Outputs of another shape get no picture of differences."""
    if expected.shape != observed.shape or not expected.size:
        return _side_by_side({"answer": expected, "output": observed}, source)
    ours, theirs = as_floats(expected), as_floats(observed)
    marks = differing(expected, observed)
    errors = np.asarray(theirs - ours)
    # Zeros of two signs, and large integers, can differ with no distance between them in float64.
    distances = np.where(np.isnan(errors), np.inf, np.abs(errors))
    sizes = np.where(marks, np.maximum(distances, np.finfo(np.float64).smallest_subnormal), 0)
    worst = tuple(map(int, np.unravel_index(sizes.argmax(), sizes.shape)))
    plane = _plane_through(worst, expected.shape, source)
    shown = np.asarray(ours[plane.index])
    count = np.count_nonzero(marks[plane.index])
    drawn = {
        f"answer {plane}": _greys(plane.of(ours), shown),
        f"output {plane}": _greys(plane.of(theirs), shown),
        f"{count:,} of these {shown.size:,} differ": _heat(plane.of(errors), plane.of(sizes)),
    }
    return [_picture(caption, colours, plane, expected.shape) for caption, colours in drawn.items()]
