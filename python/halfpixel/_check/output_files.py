"""Outputs that a program wrote: where they may lie, and how they are read."""

from collections.abc import Iterator
from itertools import product, takewhile
from pathlib import Path

import numpy as np

from halfpixel._check.runner import Outputs, Unreadable
from halfpixel._files import npy, protobuf
from halfpixel._files.access import reading
from halfpixel._files.dumps import Dump, Expected, conformed, read_dump
from halfpixel._gold.flat import OUTPUTS
from halfpixel._gold.layout import DATA_SET
from halfpixel._observed import Array
from halfpixel._suite import Case

EXTENSIONS = (".pb", ".npy", ".bin", ".raw", ".hex", ".memh", ".mem", ".txt", ".csv")
# That option belongs to `explain` alone.
_SHAPE_HINT = "; if the runtime gave another shape, name it with --output-shape"


def _output_sets(place: Path, count: int) -> Iterator[list[Path]]:
    """Each is the files of the first outputs, in one format."""
    for extension in ("", *EXTENSIONS):
        if (path := place.with_name(place.name + extension)).is_file():
            yield [path]
    numbered = [f"output_{index}" for index in range(count)]
    for folder in filter(Path.is_dir, (place, place / f"{DATA_SET}0")):
        for stems, extension in product((numbered, OUTPUTS[:count]), EXTENSIONS):
            paths = (folder / f"{stem}{extension}" for stem in stems)
            if found := list(takewhile(Path.is_file, paths)):
                yield found


def _agreement(dump: Dump, answer: Array) -> int:
    return int(np.sum(dump.array == answer)) if dump.array.shape == answer.shape else -1


def _read_bare(path: Path, answer: Array, form: str | None) -> Dump:
    """With no extension the content decides; where it allows several readings, the answer does."""
    for read in (npy.read, protobuf.read):
        try:
            with reading(path):
                array = read(path)
        except ValueError:
            continue
        with reading(path):
            return conformed(array, _expected(answer, form))
    readings, errors = [], []
    # None is whatever the content suggests.
    for each in [form] if form else [None, "raw", "hex"]:
        try:
            readings.append(read_dump(path, _expected(answer, each)))
        except ValueError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    return max(readings, key=lambda dump: _agreement(dump, answer))


def _expected(answer: Array, form: str | None) -> Expected:
    return Expected("output", answer.dtype, answer.shape, form)


def _read(path: Path, answer: Array, form: str | None) -> Dump:
    if answer.size == 0 and path.stat().st_size == 0:
        return Dump(answer)
    if path.suffix in EXTENSIONS:
        return read_dump(path, _expected(answer, form))
    return _read_bare(path, answer, form)


def read_outputs(place: Path, case: Case, form: str | None) -> list[Outputs]:
    """One for each format that is there. `place` is a file, less its extension, or a folder."""
    found = []
    for paths in _output_sets(place, len(case.expected)):
        try:
            dumps = {
                name: _read(path, np.asarray(answer), form)
                for (name, answer), path in zip(case.expected.items(), paths, strict=False)
            }
        except ValueError as error:
            raise Unreadable(str(error).replace(_SHAPE_HINT, "")) from error
        arrays = {name: dump.array for name, dump in dumps.items()}
        notes = [note for dump in dumps.values() for note in dump.notes]
        found.append(Outputs(arrays, next(iter(dumps.values())).uncertainty, notes))
    return found
