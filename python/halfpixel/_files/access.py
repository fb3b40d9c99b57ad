"""Errors that name the file, and writes that leave nothing half done."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO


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


def write_atomically(encoders: Mapping[Path, Callable[[BinaryIO], None]]) -> None:
    """Encodes every file beside its destination, and only then renames them all."""
    temporaries = {
        path: path.resolve().with_name(f".halfpixel-{secrets.token_hex(8)}.tmp")
        for path in encoders
    }
    try:
        for path, temporary in temporaries.items():
            # Not tempfile: its files are private to their owner, whatever the umask says.
            with writing(path), temporary.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, temporary)
                encoders[path](file)
                file.flush()
                os.fsync(file.fileno())
        for path, temporary in temporaries.items():
            with writing(path):
                temporary.replace(path.resolve())
    finally:
        for temporary in temporaries.values():
            if temporary.exists():
                temporary.unlink()


def write_texts(texts: Mapping[Path, str]) -> None:
    def encode(text: str, file: BinaryIO) -> None:
        file.write(text.encode(errors="backslashreplace"))

    write_atomically({path: partial(encode, text) for path, text in texts.items()})
