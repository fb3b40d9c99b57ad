"""Outputs that a program wrote: where they may lie, and how they are read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from halfpixel._check.runner import Outputs, Unjudged
from halfpixel._files.dumps import Dump, Expected, read_dump
from halfpixel._gold.answers import AnswerFinder
from halfpixel._gold.flat import OUTPUTS
from halfpixel._gold.layout import DATA_SET
from halfpixel._observed import Array
from halfpixel._suite import Case

EXTENSIONS = (".pb", ".npy", ".bin", ".raw", ".hex", ".memh", ".mem", ".txt", ".csv")
# That option belongs to `explain` alone.
_SHAPE_HINT = "; if the runtime gave another shape, name it with --output-shape"


def _candidates(place: Path, index: int) -> Iterator[Path]:
    if index == 0:
        yield from (place.with_name(place.name + extension) for extension in ("", *EXTENSIONS))
    stems = [f"output_{index}", *OUTPUTS[index : index + 1]]
    for folder, stem, extension in product((place, place / f"{DATA_SET}0"), stems, EXTENSIONS):
        yield folder / f"{stem}{extension}"


def _files_of(place: Path, index: int) -> list[Path]:
    return [path for path in _candidates(place, index) if path.is_file()]


def has_outputs(place: Path) -> bool:
    return bool(_files_of(place, 0))


def _outputs_of(dumps: Mapping[str, Dump]) -> Outputs:
    return Outputs(
        {name: dump.array for name, dump in dumps.items()},
        {name: dump.uncertainty for name, dump in dumps.items()},
        [note for dump in dumps.values() for note in dump.notes],
    )


class OutputReader:
    def __init__(self, form: str | None) -> None:
        self._form = form
        self._answers = AnswerFinder()

    def _read_file(self, path: Path, answer: Array) -> Dump:
        if answer.size == 0 and path.stat().st_size == 0:
            return Dump(answer)
        return read_dump(path, Expected("output", answer.dtype, answer.shape, self._form))

    def _read_output(self, place: Path, case: Case, index: int) -> tuple[list[Dump], list[str]]:
        """What each of the output's files holds, and why any of it cannot be judged."""
        name, answer = list(case.expected.items())[index]
        dumps, gaps, copies = [], [], []
        for path in _files_of(place, index):
            try:
                if self._answers.is_answer(path, case):
                    copies.append(path)
                else:
                    dumps.append(self._read_file(path, np.asarray(answer)))
            except OSError as error:
                gaps.append(f"cannot read {path}: {error.strerror}")
            except ValueError as error:
                gaps.append(str(error).replace(_SHAPE_HINT, ""))
        if dumps or gaps:
            return dumps, gaps
        if copies:
            return [], [
                f"{copies[0]} is the answer that came with the case, or cannot be told from it; "
                "have the device write into an empty folder, or name its files "
                f"output_{index}.bin, .hex, .txt or .npy"
            ]
        return [], [f"the output {name!r} has no file, such as {place}/output_{index}.npy or .bin"]

    def read(self, place: Path, case: Case) -> Outputs:
        """`place` is a file, less its extension, or a folder. Every file that is there counts."""
        found: dict[str, list[Dump]] = {}
        gaps: list[str] = []
        for index, name in enumerate(case.expected):
            dumps, reasons = self._read_output(place, case, index)
            if not dumps and index == 0:
                raise Unjudged(reasons[0])
            gaps += reasons
            if dumps:
                found[name] = dumps
        first = {name: dumps[0] for name, dumps in found.items()}
        others = [first | {name: dump} for name, dumps in found.items() for dump in dumps[1:]]
        return replace(_outputs_of(first), gaps=gaps, others=list(map(_outputs_of, others)))
