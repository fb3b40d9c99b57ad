"""How well a file's decimals pin down the floats that were printed."""

import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from halfpixel._files.numerals import finfo
from halfpixel._files.picture import Array
from halfpixel._observed import Uncertainty

_DECIMAL = re.compile(r"[-+]?(\d*)\.?(\d*)(?:e([-+]?\d{1,4}))?f?")
_SAMPLE = 50_000

# Common formats keep at least this many digits. Shorter numbers, such as 0.1 and 3, are far more
# likely to be meant than rounded, and taking them as rounded would excuse real faults.
_FEWEST_ROUNDED_DIGITS = 4
# But so many different numbers, all with the same count of places, come from a format.
_FEWEST_IN_A_FORMAT = 16


class _Number(NamedTuple):
    magnitude: Decimal
    significant: int  # The count of digits from the first that is not zero.
    places: int  # The last digit's unit is 10 ** -places.
    is_scientific: bool
    is_padded: bool  # Its fraction ends in a zero, which only a fixed count of digits prints.

    @staticmethod
    def of(match: re.Match[str]) -> "_Number":
        whole, fraction, exponent = match.groups()
        return _Number(
            Decimal(match[0].removesuffix("f")).copy_abs(),
            len((whole + fraction).lstrip("0")),
            len(fraction) - int(exponent or 0),
            exponent is not None,
            fraction.endswith("0"),
        )


def lost_digits(items: list[str], elements: Array) -> tuple[int, Uncertainty] | None:
    """The most significant digits that a word has, and how far a true element may be from one read.

    None if the words give the elements' bits.
    """
    matches = map(_DECIMAL.fullmatch, dict.fromkeys(items[:: 1 + len(items) // _SAMPLE]))
    numbers = [_Number.of(match) for match in matches if match and (match[1] or match[2])]
    # A zero with an exponent was not rounded.
    numbers = [each for each in numbers if each.significant or not each.is_scientific]
    if not numbers:
        return None
    places = max(each.places for each in numbers)
    # Nor does a zero that is shorter than the other words, as in "0. 0.25", show the format.
    numbers = [each for each in numbers if each.significant or each.places == places]
    significant = max(1, *(each.significant for each in numbers))
    values = np.array([float(each.magnitude) for each in numbers])
    fixed = all(each.places == places for each in numbers)
    scientific = all(each.is_scientific and each.significant == significant for each in numbers)
    formatted = ((fixed and places > 0) or scientific) and len(numbers) >= _FEWEST_IN_A_FORMAT
    # A number that is meant may end in ".0", but only a format writes 0.10 or 0.00.
    formatted |= fixed and places > 1 and any(each.is_padded for each in numbers)
    if max(significant, places + 1) < _FEWEST_ROUNDED_DIGITS and not formatted:
        return None
    # Rounded decimals are hardly ever all binary fractions, as 7.5 and 0.90625 are. But where all
    # are one number, such as 0.0000 or 1.0000, the format may have hidden how they differ.
    is_exact = np.array_equal(values.astype(elements.dtype).astype(np.float64), values)
    if finfo(elements.dtype).bits == 64:  # Every word has a nearest float64.
        is_exact = all(each.magnitude == float(each.magnitude) for each in numbers)
    if is_exact and not (values.min() == values.max() and numbers[0].is_padded):
        return None
    # The format was fixed or scientific, and may have dropped zeros, so the coarser of the two
    # units covers it. A word is within half a unit of the true element, and no further from the
    # element read, which is the nearest to it. So those two are within one unit.
    lost = Uncertainty(10.0**-places, 0.0 if fixed else 10.0 ** (1 - significant))
    # Neighbouring floats are at least epsneg times their magnitude apart.
    gap = float(finfo(elements.dtype).epsneg)
    if lost.relative < gap and lost.absolute < gap * values.min():
        return None
    return significant, lost
