"""How Ctrl-C, SIGTERM and SIGHUP end a command."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_ENDING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def _unwind(number: int, _frame: object) -> None:
    """A second signal must not cut short the cleaning up after the first."""
    handled = sys.exception()
    while handled and not isinstance(handled, SystemExit):
        handled = handled.__context__
    if handled is None:
        sys.exit(128 + number)


def unwind_on_signals() -> None:
    """So that temporary files are removed and child processes end."""
    for each in _ENDING:
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, _unwind)


@contextmanager
def ending_at_once() -> Iterator[None]:
    """For a computation with nothing to clean up. Python's handlers would wait for its end."""
    handled = [each for each in _ENDING if signal.getsignal(each) is _unwind]
    try:
        for each in handled:
            signal.signal(each, signal.SIG_DFL)
        yield
    finally:
        for each in handled:
            signal.signal(each, _unwind)
