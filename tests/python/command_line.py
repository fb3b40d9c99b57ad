"""Runs the command line in this process, and checks what every run must leave behind."""

import shlex
from pathlib import Path

from halfpixel._cli import execute


def _folder_contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}


class CommandLine:
    """`capture` works on file descriptors, so whatever a C library prints is seen too."""

    def __init__(self, capture):
        self._capture = capture

    def attempt(self, command):
        """Returns the output and the error or notes. A failure must be a clean one."""
        before = _folder_contents()
        status = execute(shlex.split(command))
        output, messages = self._capture.readouterr()
        if status == 0:
            assert all(line.startswith("note: ") for line in messages.splitlines()), messages
        else:
            assert (status, output) == (2, "")
            assert messages.startswith("error: ")
            assert messages.count("\n") == 1, messages
            assert _folder_contents() == before
        return output, messages

    def succeeds(self, command, note=None):
        output, messages = self.attempt(command)
        assert messages == ("" if note is None else f"note: {note}\n")
        return output

    def judges(self, command, status):
        """For a command whose verdict is its exit status. Returns the output."""
        actual = execute(shlex.split(command))
        output, messages = self._capture.readouterr()
        assert (actual, messages) == (status, ""), output
        return output

    def fails(self, command, reason):
        _, messages = self.attempt(command)
        assert messages.startswith("error: ")
        assert reason in messages
