"""How well a file's decimals pin down the floats that were printed."""

import re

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


def lost_digits(items: list[str], elements: Array) -> tuple[int, Uncertainty] | None:
    """The most significant digits that a word has, and how far a true element may be from one read.

    None if the words give the elements' bits.
    """
    significant, places, values = [], [], []
    for word in dict.fromkeys(items[:: 1 + len(items) // _SAMPLE]):
        match = _DECIMAL.fullmatch(word)
        if match and (digits := (match[1] + match[2]).lstrip("0")):
            significant.append(len(digits))
            places.append(len(match[2]) - int(match[3] or 0))
            values.append(abs(float(word.removesuffix("f"))))
    # Rounded decimals are hardly ever all binary fractions, as 7.5 and 0.90625 are.
    if np.array_equal(np.array(values).astype(elements.dtype).astype(np.float64), values):
        return None
    fixed = min(places) == max(places)
    formatted = fixed and places[0] > 0 and len(places) >= _FEWEST_IN_A_FORMAT
    if max(*significant, max(places) + 1) < _FEWEST_ROUNDED_DIGITS and not formatted:
        return None
    # The format was fixed or scientific, and may have dropped zeros, so the coarser of the two
    # units covers it. A word is within half a unit of the true element, and no further from the
    # element read, which is the nearest to it. So those two are within one unit.
    lost = Uncertainty(10.0 ** -max(places), 0.0 if fixed else 10.0 ** (1 - max(significant)))
    # Neighbouring floats are at least epsneg times their magnitude apart.
    gap = float(finfo(elements.dtype).epsneg)
    if lost.relative < gap and lost.absolute < gap * min(values):
        return None
    return max(significant), lost
