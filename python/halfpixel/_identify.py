"""identify(): which package and call made one picture from another."""

import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from halfpixel import _native
from halfpixel._observed import Array, as_array

_MOST_CHANNELS = 4
_PACKAGES = {"pillow": "Pillow", "opencv": "OpenCV", "pytorch": "PyTorch"}


class _Box(NamedTuple):
    top: int
    left: int
    height: int
    width: int

    def slices(self) -> str:
        return f"{self.top}:{self.top + self.height}, {self.left}:{self.left + self.width}"

    def corners(self) -> str:
        return f"({self.left}, {self.top}, {self.left + self.width}, {self.top + self.height})"


@dataclass(frozen=True)
class Call:
    package: str  # As like= takes it.
    line: str  # Python, in which x is the input as the package holds a picture.
    steps: list[str]  # What was done besides the resize, in words.
    agreement: Literal["bits", "rounding", "none"]
    mean_error: float  # In the input's units.
    max_error: float


@dataclass(frozen=True, repr=False)
class Identification:
    """It is true if a call was found, and prints as a report."""

    calls: list[Call]  # Each gives the output, the likelier first.
    nearest: Call | None  # If none does.
    notes: list[str]

    def as_dict(self) -> dict[str, Any]:
        return {"format_version": 1, "identified": bool(self), **asdict(self)}

    def __bool__(self) -> bool:
        return bool(self.calls)

    def __repr__(self) -> str:
        lines = ["unidentified: no call that halfpixel knows gives this output"]
        if self.calls:
            first, *others = self.calls
            how = "bit for bit" if first.agreement == "bits" else "to within rounding"
            steps = f", with {' and '.join(first.steps)}" if first.steps else ""
            lines = [f"identified: {_PACKAGES[first.package]}{steps}, {how}", f"  {first.line}"]
            lines += ["these give the same:"] * bool(others) + [f"  {it.line}" for it in others]
        elif near := self.nearest:
            lines += [
                f"the nearest is off by {near.mean_error:.3g} on average and by up to "
                f"{near.max_error:.3g}, so it is only a guess:",
                f"  {near.line}",
            ]
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes)])


def _line(
    package: str, words: str, boxes: tuple[_Box | None, _Box, _Box | None], floats: bool
) -> str:
    """`boxes` are the crop before the resize, its result, and the crop after it."""
    before, (_, _, height, width), after = boxes
    if package == "pillow":
        first, last = (f".crop({it.corners()})" if it else "" for it in (before, after))
        first += '.convert("F")' * floats
        return f"x{first}.resize(({width}, {height}), Image.{words}){last}"
    lead = "..., " if package == "pytorch" else ""
    first, last = (f"[{lead}{it.slices()}]" if it else "" for it in (before, after))
    if package == "opencv":
        first += ".astype(np.float32)" * floats
        return f"cv2.resize(x{first}, ({width}, {height}), interpolation=cv2.{words}){last}"
    return f"F.interpolate(x{first}{'.float()' * floats}, ({height}, {width}), {words}){last}"


def _call_of(fields: tuple[Any, ...], x: Array) -> Call:
    package, words, *places, route, is_reversed, divisor, agreement, mean_error, max_error = fields
    source, resized, kept = (_Box(*each) for each in places)
    before, after = source if source[2:] != x.shape[:2] else None, kept if kept != resized else None
    line = _line(package, words, (before, resized, after), route != "bytes" and x.dtype == np.uint8)
    is_tensor = package == "pytorch"
    if route == "bytes" and x.dtype != np.uint8:
        cast = {"pillow": "Image.fromarray(np.uint8(x))", "opencv": "np.uint8(x)"}
        line = re.sub(r"\bx\b", cast.get(package, "x.byte()"), line)
    if package == "pillow" and (is_reversed or divisor != 1 or route in ("rounded", "truncated")):
        line = f"np.asarray({line})"
    if route in ("rounded", "truncated"):
        line += ".round()" * (route == "rounded")
        line += ".clamp(0, 255).byte()" if is_tensor else ".clip(0, 255).astype(np.uint8)"
    if is_reversed:
        order = [2, 1, 0, *range(3, x.shape[2])]
        line += f"[:, {order}]" if is_tensor else f"[..., {order}]"
    steps = {
        "a centre crop": before or after,
        "red and blue exchanged": is_reversed,
        "a division by 255": divisor != 1,
    }
    if divisor != 1:
        line += " / 255" if is_tensor else " / np.float32(255)"
    return Call(package, line, [it for it in steps if steps[it]], agreement, mean_error, max_error)


def _as_picture(value: Any, name: str, notes: list[str]) -> Array:
    """With a height, a width and channels, in uint8 or float32."""
    if isinstance(value, str | os.PathLike):
        from halfpixel import _files as files  # That package loads the picture codecs.

        content = files.read(Path(value))
        if getattr(content, "colour", "") == "cmyk":
            raise ValueError(
                f"identify: {value} is CMYK; give its channels as an array, one at a time"
            )
        value = files.as_array(content)
    is_plain = hasattr(value, "__array_interface__")
    array = np.asarray(value) if is_plain else as_array(value, name, "identify")
    array = array[0] if array.ndim == 4 and len(array) == 1 else array
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or array.dtype.kind not in "iuf":
        raise ValueError(
            f"identify: {name} is {array.dtype} of the shape {list(array.shape)}; give one picture "
            "of real numbers, with a height, a width and perhaps channels"
        )
    if array.shape[0] <= _MOST_CHANNELS < array.shape[2]:
        notes.append(f"{name} was read with its channels first")
        array = np.moveaxis(array, 0, -1)
    is_bytes = array.dtype.kind in "iu" and array.size and 0 <= array.min() <= array.max() <= 255
    if is_bytes and array.dtype != np.uint8:
        notes.append(f"{name} was read as uint8")
    return array.astype(np.uint8 if is_bytes else np.float32)


def _storage_of(y: Any, notes: list[str]) -> Callable[[Array], Array] | None:
    """What saving a picture as that file was saved makes of it, if that loses anything."""
    if not isinstance(y, str | os.PathLike):
        return None
    from halfpixel._files import jpeg

    if saved := jpeg.saved_like(Path(y)):
        notes.append("each call's result was saved and loaded with the JPEG's own settings")
    return saved


def identify(x: Any, y: Any) -> Identification:
    """Finds the call of Pillow, OpenCV or PyTorch that made the picture `y` from the picture `x`.

    Each is an array, with its channels first or last, or the path of a file. It sees through a
    centre crop, BGR and a division by 255; and through a JPEG's loss, if `y` is that file's path.
    """
    notes: list[str] = []
    source, result = _as_picture(x, "the input", notes), _as_picture(y, "the output", notes)
    found = _native.identify(source, result, _storage_of(y, notes))
    calls = [_call_of(fields, source) for fields in found]
    if calls and calls[0].agreement == "none":
        return Identification([], calls[0], notes)
    return Identification(calls, None, notes)
