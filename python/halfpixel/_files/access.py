"""Errors that name the file, and writes that leave nothing half done."""

import io
import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO


def _reason(action: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    if action == "read" and not isinstance(error, ValueError):
        return f"it is truncated, damaged or of an unsupported kind ({error})"
    return str(error)


@contextmanager
def _blaming(action: str, path: Path, caught: type[Exception] = Exception) -> Iterator[None]:
    try:
        yield
    except caught as error:  # Codecs raise nearly every type on damaged data.
        raise ValueError(f"cannot {action} {path}: {_reason(action, error)}") from error


def writing(path: Path, caught: type[Exception] = Exception) -> AbstractContextManager[None]:
    return _blaming("write", path, caught)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    with _blaming("read", path):
        size = path.stat().st_size
        if not path.is_file():
            raise ValueError("it is a folder" if path.is_dir() else "it is not a regular file")
        if size == 0:
            raise ValueError("the file is empty")
        yield


def check_destination(path: Path, sources: Sequence[Path]) -> None:
    with writing(path):
        if not path.parent.is_dir():
            raise ValueError(f"the folder {path.parent} does not exist")
        try:
            path.stat()  # Unlike exists(), this reports a loop of links.
        except FileNotFoundError:
            return
        if not path.is_file():
            raise ValueError("it is a folder" if path.is_dir() else "it is not a regular file")
        if any(source.exists() and path.samefile(source) for source in sources):
            raise ValueError("it is also an input; choose another name")
        if not os.access(path, os.W_OK):
            raise ValueError("it is read-only")


class _WatchedFile(io.FileIO):
    """A new file that remembers a failed write, which an encoder may have swallowed."""

    failure: OSError | None = None

    def fileno(self) -> int:
        # Given the descriptor, NumPy and Pillow write to it in C, and miss a write that is cut.
        raise io.UnsupportedOperation("fileno")

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.failure = error
            raise


def _inherit_access(old: Path, new: Path) -> None:
    """The permissions and extended attributes, and the group and owner where the user may."""
    if sys.platform != "win32":
        status = old.stat()
        with suppress(OSError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    shutil.copystat(old, new)
    os.utime(new)


class _Replacement:
    """A new file on its way to the place of an old one, or of none. Links are followed."""

    def __init__(self, path: Path) -> None:
        check_destination(path, [])
        self._path = path
        self._target = path.resolve()
        # Not tempfile: its files are private to their owner, whatever the umask says.
        self._new = self._target.with_name(f".halfpixel-{secrets.token_hex(8)}.tmp")
        self._old = self._new.with_suffix(".old")

    def prepare(self, encode: Callable[[BinaryIO], None]) -> None:
        with writing(self._path):
            watched = _WatchedFile(self._new, "xb")
            with io.BufferedWriter(watched) as file:
                if self._target.exists():
                    _inherit_access(self._target, self._new)
                encode(file)
                file.flush()
                if watched.failure:
                    raise watched.failure
                os.fsync(io.FileIO.fileno(watched))

    def back_up(self) -> None:
        if self._target.exists():
            with writing(self._path):
                try:
                    self._old.hardlink_to(self._target)
                except OSError:  # Not every file system has hard links.
                    shutil.copy2(self._target, self._old)

    def install(self) -> None:
        with writing(self._path):
            self._new.replace(self._target)

    @property
    def is_installed(self) -> bool:
        return not self._new.exists()

    def restore(self) -> None:
        """If this fails too, the old file stays, under the name that the error gives."""
        if self._old.exists():
            self._old.replace(self._target)
        else:
            self._target.unlink()

    def clean_up(self) -> None:
        for path in (self._new, self._old):
            with suppress(OSError):
                path.unlink()


def write_atomically(encoders: Mapping[Path, Callable[[BinaryIO], None]]) -> None:
    """Writes all of the files whole, or raises ValueError and leaves every older file as it was."""
    replacements = [_Replacement(path) for path in encoders]
    installing = False
    try:
        for replacement, encode in zip(replacements, encoders.values(), strict=True):
            replacement.prepare(encode)
        # The last rename completes the write, so it is never undone.
        for replacement in replacements[:-1]:
            replacement.back_up()
        installing = True
        for replacement in replacements:
            replacement.install()
    finally:
        undoing = installing and not all(each.is_installed for each in replacements)
        with ExitStack() as endings:  # Each runs, even if another fails.
            for each in replacements:
                endings.callback(each.restore if undoing and each.is_installed else each.clean_up)


def write_texts(texts: Mapping[Path, str]) -> None:
    def encode(text: str, file: BinaryIO) -> None:
        file.write(text.encode(errors="backslashreplace"))

    write_atomically({path: partial(encode, text) for path, text in texts.items()})
