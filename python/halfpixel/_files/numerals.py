"""Turns words into elements of a known type: decimal values, or bit patterns in hex or base 2."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import ml_dtypes
import numpy as np

from halfpixel._files.picture import Array
from halfpixel._files.words import Words

BASES = {"decimal": 10, "hex": 16, "base2": 2}

# ml_dtypes leaves these untyped.
finfo: Callable[..., Any] = ml_dtypes.finfo
_iinfo: Callable[..., Any] = ml_dtypes.iinfo

_PREFIX = re.compile(r"([-+]?)(?:0x|\d*'s?([hdb]))(.*)")
_BASE_LETTERS = {None: 16, "h": 16, "d": 10, "b": 2}
_HEX_DIGITS = re.compile(r"[\da-f_]+")
_DECIMAL_DIGITS = re.compile(r"\d+(?:e\d+)?")
# Most values have a letter in hex, so this many different words with none are decimal.
_FEWEST_THAT_RULE_OUT_HEX = 24
_TRUTH = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Element:
    """What a reader needs to know of an element type."""

    dtype: np.dtype[Any]
    bits: int
    integers: range | None  # None for a float.

    @staticmethod
    def of(dtype: np.dtype[Any]) -> "Element":
        if dtype.kind in "cOSUT":
            raise ValueError(f"{dtype} elements are read from .npy and .pb files only")
        if dtype.kind == "b":
            return Element(dtype, 1, range(2))
        if "int" in dtype.name:
            info = _iinfo(dtype)
            return Element(dtype, info.bits, range(int(info.min), int(info.max) + 1))
        return Element(dtype, finfo(dtype).bits, None)

    @property
    def hex_digits(self) -> int:
        return -(-self.bits // 4)

    @property
    def storage(self) -> np.dtype[Any]:
        return np.dtype(f"u{self.dtype.itemsize}")


def _notation(word: str, base: int) -> tuple[str, int, str]:
    """The sign, base and digits. `base` is that of a word that does not say."""
    if match := _PREFIX.fullmatch(word):
        return match[1], _BASE_LETTERS[match[2]], match[3].replace("_", "")
    if word in _TRUTH:
        return "", 10, _TRUTH[word]
    sign = word[0] if word[0] in "+-" else ""
    digits = word[len(sign) :]
    return sign, (10 if digits.startswith(("nan", "inf")) else base), digits.replace("_", "")


def _bit_pattern(digits: str, base: int, element: Element) -> int:
    try:
        value = int(digits, base)
    except ValueError:
        raise ValueError(f"which is not a number in base {base}") from None
    if element.integers is not None and element.integers.start < 0:
        # printf and wide registers extend the sign.
        width = len(digits) * (base.bit_length() - 1)
        if width > element.bits and value >= (1 << width) - (1 << (element.bits - 1)):
            value &= (1 << element.bits) - 1
    if value >> element.bits:
        raise ValueError(
            f"which has more than the {element.bits} bits of {element.dtype}; "
            "write one element in each word"
        )
    return value


def _integer(word: str, base: int, element: Element, allowed: range) -> int:
    """The element's bits."""
    sign, base, digits = _notation(word, base)
    if base != 10 and not sign:
        return _bit_pattern(digits, base, element)
    try:
        value = Decimal(sign + digits) if base == 10 else Decimal(int(sign + digits, base))
    except (ArithmeticError, ValueError):
        raise ValueError(f"which is not an integer in base {base}") from None
    if not value.is_finite() or value != value.to_integral_value():
        raise ValueError(f"but {element.dtype} holds whole numbers")
    if not allowed.start <= value < allowed.stop:
        raise ValueError(f"but {element.dtype} holds {allowed.start} to {allowed.stop - 1}")
    return int(value) & ((1 << element.bits) - 1)


def _float(word: str, base: int, element: Element) -> float | int:
    """A value, or as an int the element's bits."""
    sign, base, digits = _notation(word, base)
    is_hex_float = "0x" in word and ("." in digits or "p" in digits)
    if base != 10 and not is_hex_float:
        if sign:
            raise ValueError("but a float's bit pattern takes no sign")
        return _bit_pattern(digits, base, element)
    try:
        if is_hex_float:
            return float.fromhex(sign + digits)
        return float(sign + (digits.removesuffix("f") if "." in digits else digits))
    except OverflowError:
        return math.inf
    except ValueError:
        raise ValueError("which is not a decimal number") from None


def _each(words: Words, parse: Callable[[str], Any]) -> list[Any]:
    """Parses each distinct word once."""
    parsed = dict.fromkeys(words.items)
    for word in parsed:
        try:
            parsed[word] = parse(word)
        except ValueError as error:
            raise ValueError(f"{words.place(word)}, {error}") from None
    return list(map(parsed.__getitem__, words.items))


def _narrowed(values: Array, words: Words, element: Element) -> Array:
    with np.errstate(all="ignore"):
        result = values.astype(element.dtype)
        back = result.astype(np.float64)
        # Types without infinities saturate, so a value far above the largest is caught apart.
        largest = float(finfo(element.dtype).max)
        fits = np.isfinite(back) & (np.abs(values) <= largest * 1.125) & np.isfinite(values)
    for index in np.flatnonzero(~fits):
        word = words.items[index]
        named = "nan" in word or "inf" in word
        if not named or str(back[index]) != str(values[index]):
            raise ValueError(f"{words.place(word)}, which {element.dtype} cannot hold")
    return result


def _floats(words: Words, base: int, element: Element) -> Array:
    if base == 10:
        try:  # Most files need nothing but this, which is several times as fast.
            values = np.fromiter(map(float, words.items), np.float64, len(words.items))
        except ValueError:
            pass
        else:
            return _narrowed(values, words, element)
    parsed = _each(words, lambda word: _float(word, base, element))
    is_bits = np.array([isinstance(each, int) for each in parsed], bool)
    result = _narrowed(np.where(is_bits, 0.0, np.array(parsed, np.float64)), words, element)
    result.view(element.storage)[is_bits] = [each for each in parsed if isinstance(each, int)]
    return result


def to_elements(words: Words, base: int, element: Element) -> Array:
    """`base` is that of the words that have no prefix."""
    allowed = element.integers
    if allowed is None:
        return _floats(words, base, element)
    bits = _each(words, lambda word: _integer(word, base, element, allowed))
    return np.array(bits, element.storage).view(element.dtype)


def possible_bases(words: Words, element: Element) -> list[str]:
    """The names of the bases that the words with no prefix are spelled like, the likeliest first.

    Digits alone are decimal, unless they are padded as a memory's words are.
    """
    distinct = set(words.items)
    bare = {word for word in distinct if not _PREFIX.fullmatch(word)}
    if not bare or not all(map(_HEX_DIGITS.fullmatch, bare)):
        return ["decimal"]  # Some word has a sign or a point, or is nan or inf.
    mixed = bare != distinct
    bare = {word.replace("_", "") for word in bare}
    if element.bits > 1 and all(
        len(word) == element.bits and not word.strip("01") for word in bare
    ):
        return ["base2", "hex"]
    if words.verilog or not all(map(_DECIMAL_DIGITS.fullmatch, bare)):
        return ["hex"]
    is_float = element.integers is None
    padded = any(len(word) > 1 and word[0] == "0" for word in bare)
    # A float's bits fill their word even with no padding, but for those of zero.
    full = all(len(word) == element.hex_digits or (is_float and word == "0") for word in bare)
    if is_float and padded and full:
        return ["hex"]
    lettered = not is_float and any("e" in word for word in bare)
    is_few = len(bare) < _FEWEST_THAT_RULE_OUT_HEX
    if padded or lettered or ((full or mixed) and is_few and not words.listed):
        return ["decimal", "hex"]
    return ["decimal"]


def may_be_unpadded_hex(words: Words, element: Element) -> bool:
    """Whether a few decimal integers could also have come from printf's %x."""
    if words.listed or element.integers is None:
        return False
    distinct = set(words.items)
    return (
        len(distinct) < _FEWEST_THAT_RULE_OUT_HEX
        and all(map(str.isdecimal, distinct))
        and 1 < max(map(len, distinct), default=0) == element.hex_digits
    )
