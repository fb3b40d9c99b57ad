"""Keeps a message about thousands of cases to one line."""

from collections.abc import Sequence

_NAMED = 3


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - _NAMED
    return ", ".join(names[:_NAMED]) + f" and {rest} more" * (rest > 0)
