"""Writes cases as a gold folder."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import onnx

import halfpixel as hp
from halfpixel._gold.flat import flatten
from halfpixel._gold.formats import flat_files
from halfpixel._gold.header import HEADER, Header
from halfpixel._gold.layout import tensor_bytes, write_case, write_files
from halfpixel._gold.manifest import FORMAT, FORMAT_VERSION, MANIFEST, entry_of
from halfpixel._gold.staging import staged
from halfpixel._onnx.tensors import Array
from halfpixel._suite import Case
from halfpixel._text import to_json

CASE_LIST = "cases.txt"


@dataclass
class Written:
    operators: Counter[str] = field(default_factory=Counter)
    # Why the convention does not model a case, by the case's name.
    unmodelled: dict[str, str] = field(default_factory=dict)


def _with_bits_of(like: hp.Convention, case: Case) -> Case:
    """If the convention gives another shape, the model stops declaring the answer's."""
    expected = case.answer(like)
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    for output in model.graph.output:
        if expected[output.name].shape != case.expected[output.name].shape:
            for axis in output.type.tensor_type.shape.dim:
                axis.Clear()
    return replace(case, model=model, expected=expected)


def _bounds(case: Case, y: Array) -> dict[str, Array]:
    """Empty where they would say no more than `y` does, or could not be laid beside it."""
    least, greatest = case.bounds()
    distinct = {tensor_bytes(each, "") for each in (least, y, greatest)}
    if y.shape != least.shape or len(distinct) == 1:
        return {}
    return {"y_min": least, "y_max": greatest}


def _write_case(
    folder: Path, case: Case, formats: Collection[str], header: Header | None
) -> dict[str, Any]:
    flat = flatten(case)
    bounds = _bounds(case, flat.outputs["y"])
    write_case(folder, case)
    # Not in the data set's folder, or in one of their own: runners take those for test data.
    write_files(folder, ((f"{name}.pb", tensor_bytes(each, name)) for name, each in bounds.items()))
    # A bench opens the same files for every case.
    results = flat.outputs | (bounds or dict.fromkeys(("y_min", "y_max"), flat.outputs["y"]))
    write_files(folder, flat_files(case, flat, results, formats))
    if header:
        header.add(case, flat, flat.outputs | bounds)
    return entry_of(case, flat, bool(bounds))


def write_folder(
    folder: Path,
    cases: Iterable[Case],
    origin: Mapping[str, Any],
    formats: Collection[str] = (),
    like: hp.Convention | None = None,
) -> Written:
    """Each case's name is a C identifier, and its folder's. `origin` goes in the manifest."""
    written = Written()
    entries = []
    with staged(folder) as stage, ExitStack() as stack:
        header = None
        if "c" in formats:
            header = Header(stack.enter_context((stage / HEADER).open("x", newline="\n")))
            stack.callback(header.close)
        for case in cases:
            try:
                given = case if like is None else _with_bits_of(like, case)
            except (TypeError, ValueError) as error:
                written.unmodelled[case.name] = str(error)
                continue
            entries.append(_write_case(stage / case.name, given, formats, header))
            written.operators[case.operator] += 1
        if not entries:
            reason = next(iter(written.unmodelled.values()), None)
            raise ValueError(
                f"--like models none of these cases; for the first, {reason}"
                if reason
                else "no case passes the filters"
            )
        fields = {
            "format_version": FORMAT_VERSION,
            "format": FORMAT,
            **origin,
            "like": like and like.name,
            "like_choices": like and like.choices,
            "formats": list(formats),
            "cases": entries,
        }
        (stage / MANIFEST).write_bytes(f"{to_json(fields)}\n".encode())
        (stage / CASE_LIST).write_bytes("".join(f"{each['name']}\n" for each in entries).encode())
    return written
