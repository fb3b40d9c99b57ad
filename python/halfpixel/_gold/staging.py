"""Puts a gold folder in place whole or not at all, and replaces only files that it wrote."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from halfpixel._files.access import writing
from halfpixel._gold.checksums import CHECKSUMS, digest, files_at, read_checksums, write_checksums
from halfpixel._gold.manifest import MANIFEST, read_manifest

_STAGE = ".halfpixel-{}.tmp"
_OLD = "old"
# File managers leave these in any folder that is looked at.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def _own_entries(folder: Path, stage: Path | None = None) -> list[str]:
    """Those that an earlier run wrote. Raises ValueError if replacing them would lose anything."""
    if not os.path.lexists(folder):
        return []
    if not folder.is_dir():
        raise ValueError("it is not a folder")
    for other in folder.glob(_STAGE.format("*")):
        if other != stage:
            raise ValueError(f"another run is writing to it, or was killed; if so, remove {other}")
    entries = sorted(path.name for path in folder.iterdir() if path.name not in _LITTER)
    if not (folder / CHECKSUMS).is_file() or read_manifest(folder) is None:
        if foreign := [name for name in entries if not name.startswith(".")]:
            raise ValueError(
                f"it holds {foreign[0]}, and is no gold folder; name a new or an empty folder"
            )
        return []
    digests = read_checksums(folder)
    written = {name.partition("/")[0] for name in digests}
    own = [name for name in entries if name in written]
    for name in (name for entry in own for name in files_at(folder, entry)):
        path = folder / name
        if path.name not in _LITTER and (not path.is_file() or digests.get(name) != digest(path)):
            change = "changed" if name in digests else "added"
            raise ValueError(
                f"{name} was {change} after the vectors were written, and would be lost; "
                "move it away, or name another folder"
            )
    return [*own, CHECKSUMS]


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All of them or none, even on Ctrl-C."""
    done = []
    try:
        for source, target in moves:
            done.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(done):
            if not os.path.lexists(source):
                target.rename(source)
        raise


def _exchange(folder: Path, stage: Path, new: Path) -> None:
    """The folder itself stays, since it may be a shell's working folder or a mount point."""
    own = _own_entries(folder, stage)
    fresh = [path.name for path in new.iterdir()]
    for name in sorted(set(fresh).difference(own)):
        if os.path.lexists(folder / name):
            raise ValueError(f"it holds another {name}; move that away, or name another folder")
    old = stage / _OLD
    old.mkdir()
    # A folder with a manifest is whole, so that leaves first and arrives last.
    own.sort(key=lambda name: name != MANIFEST)
    fresh.sort(key=lambda name: name == MANIFEST)
    _move_all(
        [(folder / name, old / name) for name in own]
        + [(new / name, folder / name) for name in fresh]
    )
    shutil.rmtree(old, ignore_errors=True)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Gives an empty folder, whose contents become `folder` if the block ends well."""
    with writing(folder):
        _own_entries(folder)
        target = folder.resolve()
        base = next(path for path in (target, *target.parents) if path.exists())
    stage = base / _STAGE.format(secrets.token_hex(8))
    # Folders that lead to the target arrive with it, so that a failure leaves none behind.
    missing = target.relative_to(base)
    new = stage / "new" / missing
    try:
        with writing(folder, OSError):
            new.mkdir(parents=True)
            yield new
        with writing(folder):
            write_checksums(new)
            if base == target:
                _exchange(target, stage, new)
            else:
                (stage / "new" / missing.parts[0]).rename(base / missing.parts[0])
    finally:
        # Old vectors that could not be moved back stay, under the name that the error gives.
        shutil.rmtree(stage / "new", ignore_errors=True)
        for emptied in (stage / _OLD, stage):
            with suppress(OSError):
                emptied.rmdir()
