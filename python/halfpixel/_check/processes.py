"""Child processes and scratch files, none of which outlives the check."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

_TAIL_BYTES = 2000

Process = subprocess.Popen[bytes]


class Processes:
    """Each child leads a process group, so that whatever it starts ends with it."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="halfpixel-", ignore_cleanup_errors=True)
        self.scratch = Path(self._scratch.name)
        self._running: set[Process] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._scratch.cleanup()

    def new_log(self) -> IO[bytes]:
        """It is in append mode, so it can be emptied while a child holds it."""
        return tempfile.TemporaryFile("a+b", buffering=0, dir=self.scratch)

    def start(self, command: str | Sequence[str], log: IO[bytes], **options: Any) -> Process:
        with self._lock:
            if self._stopped:
                raise InterruptedError("the check was stopped")
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
            self._running.add(process)
        return process

    def end(self, process: Process) -> None:
        with self._lock:
            if process in self._running:
                # macOS answers with PermissionError for a group of zombies.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                self._running.remove(process)
        process.wait()

    def stop(self) -> None:
        """Ends all, and starts no more. This also wakes the threads that wait for them."""
        with self._lock:
            self._stopped = True
            running = list(self._running)
        for process in running:
            self.end(process)


def ending_of(status: int) -> str:
    """`status` is negative for a signal, as subprocess gives it."""
    if status >= 0:
        return f"it exited with status {status}"
    with suppress(ValueError):
        return f"it was killed by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
    return f"it was killed by signal {-status}"


def overdue(seconds: float) -> str:
    return f"it gave no output in {seconds:g} s, and was stopped"


def last_words(log: IO[bytes]) -> str:
    size = os.fstat(log.fileno()).st_size
    tail = os.pread(log.fileno(), _TAIL_BYTES, max(0, size - _TAIL_BYTES))
    return tail.decode(errors="replace").strip()


def with_last_words(message: str, log: IO[bytes]) -> str:
    words = last_words(log)
    return f"{message}. It printed:\n{words}" if words else message
