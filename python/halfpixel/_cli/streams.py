"""Standard output and error, on a full disk or a closed pipe."""

import io
import sys
from typing import Any, Literal


class _Sink(io.FileIO):
    """Keeps the first failure for the end of the command, and drops what follows it.

    If it were raised, Typer and Rich would turn a closed pipe into the status of a failed verdict.
    """

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return memoryview(data).nbytes


class WatchedStream:
    """Takes the place of one of the process's streams, so that writing to it never raises."""

    def __init__(self, name: Literal["stdout", "stderr"]) -> None:
        self._sink = None
        old = getattr(sys, name)
        # The process may have been started without it, or a caller may have redirected it.
        if old is not None and old is getattr(sys, f"__{name}__"):
            self._sink = _Sink(old.fileno(), "w", closefd=False)
            # It is buffered even under PYTHONUNBUFFERED, since only a buffer resumes a short write.
            buffer = io.BufferedWriter(self._sink)
            self._text = io.TextIOWrapper(buffer, old.encoding, old.errors, line_buffering=True)
            setattr(sys, name, self._text)

    def failure(self) -> OSError | None:
        """Why some of the text did not arrive."""
        if self._sink is None:
            return None
        self._text.flush()
        return self._sink.failure
