"""Reads a file in each format that it could be in, and refuses it if two of them disagree."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from halfpixel._files.digits import lost_digits
from halfpixel._files.expected import Expected
from halfpixel._files.numerals import BASES, may_be_unpadded_hex, possible_bases, to_elements
from halfpixel._files.picture import Array
from halfpixel._files.raw import read_packed, read_unpacked
from halfpixel._files.tables import fitted
from halfpixel._files.words import Words, find_words
from halfpixel._observed import Uncertainty


@dataclass(frozen=True)
class Dump:
    array: Array
    notes: list[str] = field(default_factory=list)  # Readings that the user should know of.
    digits: int | None = None  # The most that a float has, if too few to be sure of its bits.
    uncertainty: Uncertainty = field(default_factory=Uncertainty)


def _from_words(words: Words, base: int, notes: list[str], expected: Expected) -> Dump:
    element = expected.element()
    array = to_elements(words, base, element).reshape(words.shape or ())
    if base == 10 and element.integers is None and (lost := lost_digits(words.items, array)):
        return Dump(array, notes, *lost)
    return Dump(array, notes)


def _from_bytes(data: bytes, form: str, expected: Expected) -> Dump:
    if form == "raw-packed":
        return Dump(read_packed(data, expected))
    return Dump(read_unpacked(data, expected, ">" if form == "raw-big-endian" else "<"))


def _as_complex(read: Callable[[], Dump], dtype: np.dtype[Any]) -> Dump:
    dump = read()
    if dump.array.shape[-1:] != (2,):
        raise ValueError("its innermost lists must be [real, imaginary]")
    return replace(dump, array=dump.array.view(dtype)[..., 0])


class Readings:
    def __init__(self, expected: Expected) -> None:
        self._dumps: dict[str, Dump] = {}
        self._errors: list[ValueError] = []
        self._option = f"--{expected.role}-format"
        self._flat = expected
        self._complex_type = None
        # A flat file has each complex number as its real part, and then its imaginary part.
        if expected.dtype is not None and expected.dtype.kind == "c":
            self._complex_type = expected.dtype
            shape = None if expected.shape is None else (*expected.shape, 2)
            self._flat = replace(
                expected, dtype=np.zeros((), expected.dtype).real.dtype, shape=shape
            )

    @property
    def were_tried(self) -> bool:
        return bool(self._dumps or self._errors)

    def try_format(self, form: str, read: Callable[[], Dump]) -> None:
        try:
            self._dumps[form] = read()
        except ValueError as error:
            self._errors.append(error)

    def _try_flat(self, form: str, read: Callable[[], Dump]) -> None:
        if self._complex_type is not None:
            read = partial(_as_complex, read, self._complex_type)
        self.try_format(form, read)

    def try_text(self, text: str, base: str | None = None, is_table: bool = False) -> None:
        """`base` is that of the words with no prefix, where the user or the extension names it."""
        try:
            element = self._flat.element()
            words = fitted(find_words(text), self._flat)
        except ValueError as error:
            self._errors.append(error)
            return
        words = replace(words, listed=words.listed or is_table)
        notes = []
        if words.skipped:
            notes.append(f"lines around the numbers were skipped: {words.skipped}")
        if words.labels:
            notes.append(f"the labels in its {words.labels} were skipped")
        bases = [base] if base else possible_bases(words, element)
        if not base and bases == ["decimal"] and may_be_unpadded_hex(words, element):
            notes.append(f"it was read as decimal; if it is hex, give {self._option} hex")
        for name in bases:
            self._try_flat(name, partial(_from_words, words, BASES[name], notes, self._flat))

    def try_raw(self, data: bytes, form: str) -> None:
        try:
            element = self._flat.element()
        except ValueError as error:
            self._errors.append(error)
            return
        if element.bits >= 8 or element.dtype.kind == "b":
            forms = [form if form == "raw-big-endian" else "raw"]
        elif form != "raw-unpacked" and self._flat.count is None:
            forms = ["raw-packed"]  # It cannot be ruled out, and its error asks for the shape.
        elif form in ("raw-unpacked", "raw-packed"):
            forms = [form]
        else:
            forms = ["raw-unpacked", "raw-packed"]
        for each in forms:
            self._try_flat(each, partial(_from_bytes, data, each, self._flat))

    def require_one(self, remedy: str) -> None:
        if not self._dumps:
            raise ValueError(f"{self._errors[0]}; {remedy}")

    def the_one(self) -> Dump:
        """If no format gave anything, the error is that of the first, which is the likeliest."""
        if not self._dumps:
            raise self._errors[0]
        first, *others = self._dumps.values()
        if any(other.array.tobytes() != first.array.tobytes() for other in others):
            options = (f"{self._option} {form}" for form in self._dumps)
            raise ValueError(
                f"it could be {' or '.join(self._dumps)}, which give different values; "
                f"give {' or '.join(options)}"
            )
        return first
