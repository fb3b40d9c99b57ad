"""Tells the answers that `gold` wrote, and copies of them, from what a device wrote.

A right output has the answer's bytes, so only a file's surroundings can tell the two apart.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from halfpixel._gold.checksums import CHECKSUMS, read_checksums
from halfpixel._gold.flat import OUTPUTS
from halfpixel._gold.formats import hex_lines, raw_bytes
from halfpixel._gold.layout import DATA_SET, MODEL, tensor_bytes
from halfpixel._gold.manifest import read_manifest
from halfpixel._observed import is_text
from halfpixel._suite import Case

_FLAT_ANSWER = re.compile(rf"({'|'.join(OUTPUTS)})\.(bin|hex)")
_ONNX_ANSWER = re.compile(rf"{DATA_SET}\d+/output_\d+\.pb")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _content(path: Path) -> bytes:
    """Text that travels by way of Windows often comes back with other line ends."""
    data = path.read_bytes()
    return data.replace(b"\r\n", b"\n") if path.suffix == ".hex" else data


def _case_folder(path: Path) -> Path | None:
    """None unless the file has the name that an answer has in a case's folder."""
    if _FLAT_ANSWER.fullmatch(path.name):
        return path.parent
    if _ONNX_ANSWER.fullmatch(f"{path.parent.name}/{path.name}"):
        return path.parent.parent
    return None


def _lies_among_a_cases_files(path: Path, folder: Path) -> bool:
    """Whether it has a neighbour that comes with an answer of its format, and is no output."""
    if path.suffix == ".pb":
        neighbours = [folder / MODEL, folder / "y_min.pb", path.with_name("input_0.pb")]
    else:
        neighbours = [path.with_stem(stem) for stem in ("x", "y_min", "y_max")]
    return any(each.exists() for each in neighbours)


def _as_gold_writes(case: Case, suffix: str) -> Iterator[bytes]:
    for name, answer in case.expected.items():
        array = np.asarray(answer)
        if suffix == ".pb":
            yield tensor_bytes(array, name)
        elif not is_text(array.dtype):
            yield raw_bytes(array) if suffix == ".bin" else hex_lines(array)


def _originals(case: Case) -> list[Path]:
    """The answers in the folder that the case was read from."""
    if case.data_set is None:
        return []
    paths = [*case.data_set.iterdir(), *case.data_set.parent.iterdir()]
    return [path.resolve() for path in paths if _case_folder(path) and path.is_file()]


def _checksums_of(folder: Path) -> dict[str, str]:
    is_gold = (folder / CHECKSUMS).is_file() and read_manifest(folder) is not None
    return read_checksums(folder) if is_gold else {}


class AnswerFinder:
    """It reads each gold folder's checksums once."""

    def __init__(self) -> None:
        self._checksums_of = cache(_checksums_of)

    def is_answer(self, path: Path, case: Case) -> bool:
        """Whether the file is one of the case's own answers, a link to one, or in a copy of it."""
        path = path.resolve()
        originals = [each for each in _originals(case) if each != path]
        if any(map(path.samefile, originals)):
            return True
        if (folder := _case_folder(path)) is None:
            return False
        content = _content(path)
        listed = self._checksums_of(folder.parent).get(path.relative_to(folder.parent).as_posix())
        if listed == _digest(content):
            return True
        if not _lies_among_a_cases_files(path, folder):
            return False
        if any(each.name == path.name and each.read_bytes() == content for each in originals):
            return True
        # A folder that `gold` did not write may well hold a device's outputs beside its inputs.
        is_golds_case = case.model.producer_name == "halfpixel"
        return is_golds_case and content in _as_gold_writes(case, path.suffix)
