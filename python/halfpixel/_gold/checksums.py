"""SHA256SUMS, which tells the files that `gold` wrote from those that were changed or added."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from halfpixel._files.access import reading
from halfpixel._text import decode

CHECKSUMS = "SHA256SUMS"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_at(folder: Path, entry: str) -> Iterator[str]:
    """All that lies at or under an entry of the folder, but for folders. Links are not followed."""
    path = folder / entry
    if path.is_dir() and not path.is_symlink():
        for child in sorted(path.iterdir()):
            yield from files_at(folder, f"{entry}/{child.name}")
    else:
        yield entry


def write_checksums(folder: Path) -> None:
    names = [name for path in sorted(folder.iterdir()) for name in files_at(folder, path.name)]
    lines = (f"{digest(folder / name)}  {name}\n" for name in names)
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def read_checksums(folder: Path) -> dict[str, str]:
    """By each file's path within the folder."""
    path = folder / CHECKSUMS
    with reading(path):
        rows = [line.split() for line in decode(path.read_bytes()).splitlines()]
    return {row[1]: row[0] for row in rows if len(row) == 2}
