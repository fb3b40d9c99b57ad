"""Watches the processes that a command starts."""

import time
from pathlib import Path


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def recorded_pids():
    return [pid for path in Path().glob("pids-*") for pid in path.read_text().split()]


def state_of(pid):
    """Linux's letter: S for sleeping, and Z for ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def has_ended(pid):
    """A container may have nothing that reaps orphans."""
    return state_of(pid) == "Z"
