"""Text that is safe to show, and our JSON: what the command line and the reports share."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

_NAMED = 3


def printable(text: str) -> str:
    """Escapes control characters, lone surrogates and the like, new lines too."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some_of(names: Sequence[str]) -> str:
    """Keeps a message about thousands of cases to one line."""
    rest = len(names) - _NAMED
    return ", ".join(names[:_NAMED]) + f" and {rest} more" * (rest > 0)


def runs_of(numbers: Sequence[int]) -> str:
    """Rising numbers, with evenly spaced ones as --shape writes a range: "3, 8..12, 20..50/10"."""
    words, start = [], 0
    while start < len(numbers):
        end = min(start + 1, len(numbers) - 1)
        step = numbers[end] - numbers[start]
        while end + 1 < len(numbers) and numbers[end + 1] - numbers[end] == step:
            end += 1
        if end - start < _NAMED:
            end = start
        words.append(str(numbers[start]))
        if end > start:
            words[-1] += f"..{numbers[end]}" + f"/{step}" * (step > 1)
        start = end + 1
    return ", ".join(words)


def natural_order(name: str) -> tuple[str, str]:
    """A key that puts opset 9 before opset 10, and int8 before int16."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name).lower(), name


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity, so they become the strings that most parsers convert."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value


def to_json(fields: Mapping[str, Any]) -> str:
    return json.dumps({"format_version": 1, **_finite(fields)}, indent=2, allow_nan=False)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"it has the key {key!r} twice")
    return dict(pairs)


def decode(data: bytes, errors: str = "strict") -> str:
    """Any text file: UTF-8 or UTF-16, with or without a byte order mark, as JSON is decoded."""
    return data.decode(json.detect_encoding(data), errors)


def parse_json(data: bytes) -> Any:
    """The messages follow "cannot read FILE: "."""
    try:
        return json.loads(decode(data), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"it is not JSON: {error.msg} at line {error.lineno}, column {error.colno}"
        ) from None
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 or UTF-16 text; save it as UTF-8") from None


def check_format_version(version: str, newest: int) -> None:
    if not version.isdecimal() or int(version) < 1:
        raise ValueError(f"format_version is {version!r}, but must be the number {newest}")
    if int(version) > newest:
        raise ValueError(
            f"format_version is {version}, but this release reads version {newest}; "
            "upgrade halfpixel"
        )
