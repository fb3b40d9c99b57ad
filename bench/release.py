"""An earlier release as a contestant. It has the same names, so it runs in a process of its own.

python -m bench.release is that process. It reads pickled requests, and writes pickled replies.
"""

import hashlib
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from bench import environment
from bench.ours import ours
from bench.rows import Array, ResizeRow, aligned_empty
from bench.timing import Call, Form


def _digest(y: Array) -> str:
    return hashlib.sha256(y.tobytes()).hexdigest()


class Release:
    def __init__(self, python: Path) -> None:
        """`python` is that of an environment in which the release is installed."""
        self._process = subprocess.Popen(
            [python.absolute(), "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).resolve().parent.parent,
        )

    def _ask(self, *request: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def form(self, row: ResizeRow, x: Array, answer: Array) -> Form:
        """Raises if it does not give the answer's bits."""

        def load(x: Array) -> Call:
            self._ask("load", row, x)
            return partial(self._ask, "digest")

        if load(x)() != _digest(answer):
            raise RuntimeError(f"the release gives other bits for {row}")
        return Form(load, seconds=lambda _, count: float(self._ask("time", count)))

    def close(self) -> None:
        self._process.communicate(pickle.dumps(()))


def _serve() -> None:
    environment.prepare(avx2=False)  # Its settings are inherited.
    while request := pickle.load(sys.stdin.buffer):
        kind, *arguments = request
        reply: object = None
        if kind == "load":
            row, sent = arguments
            x = aligned_empty(sent.shape, sent.dtype)
            x[...] = sent
            form = ours(row, 1)
            call = form.load(x)
        else:
            reply = _digest(call()) if kind == "digest" else form.seconds(call, *arguments)
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
