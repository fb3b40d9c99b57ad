"""Messages on standard error."""

import logging

import typer

from halfpixel._text import one_line


def report(kind: str, message: str) -> None:
    """Prints one line. Names from files may hold control characters, so those are escaped."""
    typer.echo(f"{kind}: {one_line(message)}", err=True)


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
