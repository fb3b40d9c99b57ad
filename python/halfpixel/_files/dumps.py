"""Reads a tensor that some runtime wrote, when a model says what its type and shape should be."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from halfpixel import _files as files
from halfpixel._files.access import reading
from halfpixel._files.digits import lost_digits
from halfpixel._files.numerals import BASES, Element, find_base, to_elements
from halfpixel._files.picture import Array
from halfpixel._files.words import Words, decode, find_words
from halfpixel._limits import check_claimed_shape
from halfpixel._observed import Uncertainty, converted

_BYTE_ORDERS: dict[str, Literal["<", ">"]] = {"raw": "<", "raw-big-endian": ">"}
FORMATS = (*BASES, *_BYTE_ORDERS)

_FORMATS_BY_EXTENSION = {".bin": "raw", ".raw": "raw", ".hex": "hex", ".memh": "hex"}
_TEXT_EXTENSIONS = (".txt", ".csv", ".tsv", ".log", ".mem", ".json")
_TEXT = re.compile(r"[^\x00-\x08\x0e-\x1f\x7f\ufffd]*")


@dataclass(frozen=True)
class Expected:
    """What the model says of a tensor. A length of -1 is unknown, as is what is None."""

    role: str  # "input" or "output", as in the names of the options.
    dtype: np.dtype[Any] | None
    shape: tuple[int, ...] | None
    format: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise ValueError(
                f"the {self.role} format is {self.format!r}; use one of {', '.join(FORMATS)}"
            )

    def shape_for(self, count: int, holds: str | None = None) -> tuple[int, ...]:
        """The shape that `count` elements fill. `holds` describes them in an error."""
        option = f"--{self.role}-shape"
        if self.shape is None or self.shape.count(-1) > 1:
            raise ValueError(f"neither it nor the model gives the shape; give it with {option}")
        known = math.prod(length for length in self.shape if length != -1)
        is_open = -1 in self.shape
        if count == known or (is_open and known and count % known == 0):
            return tuple(count // max(known, 1) if each == -1 else each for each in self.shape)
        raise ValueError(
            f"it holds {holds or f'{count} elements'}, but the {self.role} has "
            f"{'a multiple of ' * is_open}{known} (shape {list(self.shape)})"
            + f"; if the runtime gave another shape, name it with {option}"
            * (self.role == "output")
        )

    def element(self) -> Element:
        if self.dtype is None:
            raise ValueError("neither it nor the model gives the element type; use .npy or .pb")
        return Element.of(self.dtype)


@dataclass(frozen=True)
class Dump:
    array: Array
    notes: list[str] = field(default_factory=list)  # Readings that the user should know of.
    digits: int | None = None  # The most that a float has, if too few to be sure of its bits.
    uncertainty: Uncertainty = field(default_factory=Uncertainty)


def _read_raw(data: bytes, expected: Expected, byte_order: Literal["<", ">"]) -> Array:
    element = expected.element()
    size = element.dtype.itemsize
    count = math.prod(expected.shape or ())
    is_narrow = element.bits < 8 and element.dtype.kind != "b"
    if is_narrow and count > len(data) == -(-count * element.bits // 8):
        # Packed as ONNX packs: a stream of bits, least significant first.
        bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
        rows = bits[: count * element.bits].reshape(count, element.bits)
        data = np.packbits(rows, axis=1, bitorder="little").tobytes()
    whole, rest = divmod(len(data), size)
    holds = (
        f"{whole} {element.dtype} elements{' and part of another' * (rest > 0)} ({len(data)} bytes)"
    )
    shape = expected.shape_for(whole, holds)
    if rest:
        raise ValueError(f"it holds {holds}, but the {expected.role} has {whole} elements")
    codes = np.frombuffer(data, element.storage.newbyteorder(byte_order)).astype(element.storage)
    if element.bits < 8:
        signed = element.integers is not None and element.integers.start < 0
        extended = signed & (codes >= 256 - (1 << (element.bits - 1)))
        if (wide := np.flatnonzero((codes >> element.bits != 0) & ~extended)).size:
            raise ValueError(f"byte {wide[0]} is {codes[wide[0]]}, which is no {element.dtype}")
        codes &= (1 << element.bits) - 1
    return codes.view(element.dtype).reshape(shape)


def _choose_base(words: Words, expected: Expected, notes: list[str]) -> int:
    base, doubtful = find_base(words, expected.element())
    option = f"--{expected.role}-format"
    if base is None:
        raise ValueError(
            f"it has {doubtful!r}, which could be hex or decimal; "
            f"give {option} hex or {option} decimal"
        )
    if doubtful:
        notes.append(f"it was read as decimal; if {doubtful!r} is hex, give {option} hex")
    return base


def _read_text(text: str, expected: Expected, base: int | None) -> Dump:
    element = expected.element()
    words = find_words(text)
    notes = []
    # A flat list is just the elements, but a nest as deep as the tensor has a shape of its own.
    shape = words.shape
    if not shape or len(shape) == 1 or len(shape) != len(expected.shape or shape):
        try:
            shape = expected.shape_for(len(words.items))
        except ValueError as error:
            if words.skipped:
                raise ValueError(f"{words.skipped}; without such lines {error}") from None
            if len(words.items) > math.prod(expected.shape or ()) and re.search(
                r"(?:^|[;\t \"])-?\d+,\d+(?:$|[;\t \"\r])", text, re.MULTILINE
            ):
                raise ValueError(
                    f"{error}; commas separate numbers, so write 1.5 for 1,5"
                ) from None
            raise
    if words.skipped:
        notes.append(f"lines around the numbers were skipped: {words.skipped}")
    base = base or _choose_base(words, expected, notes)
    array = to_elements(words, base, element).reshape(shape)
    if base == 10 and element.integers is None and (lost := lost_digits(words.items, array)):
        return Dump(array, notes, *lost)
    return Dump(array, notes)


def conformed(array: Array, expected: Expected) -> Dump:
    """Undoes what saving an array often does to it: a wider type, or axes dropped."""
    notes = []
    dtype, shape = expected.dtype, expected.shape
    if dtype is not None and array.dtype != dtype and dtype.kind != "O":
        try:
            exact = converted(array, dtype, "it")
        except TypeError as error:
            raise ValueError(error) from None
        notes.append(f"its {array.dtype} values were converted, exactly, to {dtype}")
        array = exact
    if shape is not None and array.ndim == 1 != len(shape):
        shape = expected.shape_for(array.size)
    if shape is not None and array.ndim != len(shape) and array.size == math.prod(shape):
        lengths = [length for length in array.shape if length != 1]
        if len(lengths) <= 1 or lengths == [length for length in shape if length != 1]:
            notes.append(f"its shape {list(array.shape)} was read as {list(shape)}")
            array = array.reshape(shape)
    return Dump(array, notes)


def _read_complex(path: Path, expected: Expected, dtype: np.dtype[Any]) -> Dump:
    """From a flat file, which has each real part followed by its imaginary part."""
    part = np.zeros((), dtype).real.dtype
    shape = None if expected.shape is None else (*expected.shape, 2)
    dump = _read(path, replace(expected, dtype=part, shape=shape))
    if dump.array.shape[-1:] != (2,):
        raise ValueError(f"cannot read {path}: its innermost lists must be [real, imaginary]")
    return replace(dump, array=dump.array.view(dtype)[..., 0])


def _read(path: Path, expected: Expected) -> Dump:
    suffix = path.suffix.lower()
    if suffix in (".npy", ".pb") or files.is_picture(path):
        array = files.as_array(files.read(path))
        with reading(path):
            return conformed(array, expected)
    if expected.dtype is not None and expected.dtype.kind == "c":
        return _read_complex(path, expected, expected.dtype)
    with reading(path):
        check_claimed_shape([path.stat().st_size], 1)
        data = path.read_bytes()
        if data.startswith(np.lib.format.MAGIC_PREFIX):
            raise ValueError("it is a .npy file; give it that extension")
        form = expected.format or _FORMATS_BY_EXTENSION.get(suffix)
        if form not in _BYTE_ORDERS:
            text = decode(data)
            if form or suffix in _TEXT_EXTENSIONS or _TEXT.fullmatch(text):
                return _read_text(text, expected, BASES[form] if form else None)
        return Dump(_read_raw(data, expected, _BYTE_ORDERS[form or "raw"]))


def read_dump(path: Path, expected: Expected) -> Dump:
    dump = _read(path, expected)
    return replace(dump, notes=[f"{path}: {note}" for note in dump.notes])
