"""Messages on standard error, and JSON on standard output."""

import json
import logging
import math
from collections.abc import Mapping
from typing import Any

import typer


def report(kind: str, message: str) -> None:
    """Prints one line. Names from files may hold control characters, so those are escaped."""
    line = " ".join(message.split())
    printable = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    typer.echo(f"{kind}: {printable}", err=True)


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


class NoteHandler(logging.Handler):
    """Holds our notes back until the command has succeeded, so that an error stands alone."""

    def __init__(self) -> None:
        super().__init__()
        self.addFilter(logging.Filter("halfpixel"))
        self._notes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self._notes.append(record.getMessage())

    def show(self) -> None:
        for note in self._notes:
            report("note", note)
