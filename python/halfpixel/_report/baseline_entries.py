"""What a baseline records of a failure, and which later failures that covers.

A finding is known case by case, never by its cause alone: a new fault may share an old one's name.
"""

import math
from dataclasses import replace

from halfpixel._check.results import JUDGED, UNEXPLAINED, UNWRITTEN, Outcome
from halfpixel._report.baseline_file import ANY_BITS, Known

# An error may grow by this much, so that another CPU's last bits do not fail it.
_HEADROOM = 2


def _error_of(outcome: Outcome) -> float:
    """The largest error leaves out NaNs and infinities, and a wrong shape has none."""
    is_measured = outcome.differing > 0 and not outcome.non_finite
    return outcome.max_error if is_measured else math.inf


def entry_of(outcome: Outcome, strict: bool) -> Known:
    causes = tuple(sorted(outcome.causes))
    if outcome.verdict not in JUDGED:
        return Known(outcome.verdict, causes)
    if UNWRITTEN in causes:
        return Known(outcome.verdict, causes, bits=ANY_BITS if strict else "")
    limit = float(f"{_HEADROOM * _error_of(outcome):.2g}")
    bits = (outcome.digest or ANY_BITS) if strict else ""
    return Known(outcome.verdict, causes, limit if math.isfinite(limit) else None, bits)


def _is_within_limit(known: Known, outcome: Outcome) -> bool:
    return known.max_error is None or _error_of(outcome) <= known.max_error


def _has_listed_causes(known: Known, outcome: Outcome) -> bool:
    listed, found = set(known.causes), set(outcome.causes)
    # Garbage may look like anything, and a later release may name what this one could not.
    if listed & {UNWRITTEN, UNEXPLAINED} or found <= listed:
        return True
    # Of causes that fit alike, either may come first.
    return len(found) <= len(listed) and listed <= found | set(outcome.rivals)


def _is_no_worse(known: Known, outcome: Outcome) -> bool:
    if outcome.verdict == "wrong" and known.verdict != "wrong":
        return False
    return _is_within_limit(known, outcome) and _has_listed_causes(known, outcome)


def _passed_in_version_1(known: Known, outcome: Outcome) -> bool:
    """Whether an output that is `wrong` today can have had the listed, milder verdict."""
    if outcome.causes != (UNEXPLAINED,) and known.causes and _has_listed_causes(known, outcome):
        return True
    if outcome.operator == "QuantizedResize":  # Any last rounding passed.
        return _error_of(outcome) <= 1
    # The loose bound of a 16-bit float excused any cause that stayed within it.
    is_narrow = any(feature.endswith("float16") for feature in outcome.features)
    is_named = not {UNEXPLAINED, UNWRITTEN} & set(outcome.causes)
    return known.verdict == "rounding" and is_narrow and is_named


def _covers_from_version_1(known: Known, outcome: Outcome) -> bool:
    """Version 1 had other rules, so the same output may have another verdict today."""
    causes = tuple(name for name in known.causes if name != "integer-length")
    if outcome.fractional_shift is None:
        if _is_no_worse(known, outcome):
            return True
    elif outcome.verdict != "wrong":
        return True
    elif known.verdict == "wrong":
        # Its answer was that of the fractional length, so the listed causes tell nothing.
        return known.max_error is None or (
            _error_of(outcome) <= known.max_error + outcome.fractional_shift
        )
    is_newly_wrong = outcome.verdict == "wrong" and known.verdict != "wrong"
    return is_newly_wrong and _passed_in_version_1(replace(known, causes=causes), outcome)


def covers(known: Known, outcome: Outcome, strict: bool) -> bool:
    if known.verdict not in JUDGED or outcome.verdict not in JUDGED:
        return outcome.verdict == known.verdict
    if known.from_version == 1:
        return _covers_from_version_1(known, outcome)
    if strict and known.bits != ANY_BITS:
        return bool(known.bits) and outcome.digest == known.bits
    return _is_no_worse(known, outcome)
