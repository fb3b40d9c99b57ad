"""halfpixel against itself, on one thread: hard data, other element types and larger tensors."""

import math
import multiprocessing
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench import hard_data
from bench.contest import checked_answer, rng
from bench.ours import ours
from bench.rows import Array, ResizeRow, aligned_empty, random_inputs
from bench.timing import Form, Timing, race
from halfpixel import _native

Record = dict[str, Any]

_SAMPLES = 30
_TYPES = ["float32", "uint8", "int8", "uint16", "int16", "float16", "bfloat16"]
_WIDE_TYPES = ["float64", "int32", "uint32", "int64", "uint64"]


def _race(cases: dict[str, tuple[ResizeRow, Array]], seconds: float) -> dict[str, Timing]:
    def fixed(row: ResizeRow, x: Array) -> Form:
        aligned = aligned_empty(x.shape, x.dtype)
        aligned[...] = x
        form = ours(row, 1)
        checked_answer(row, form, aligned, _SAMPLES)
        return Form(lambda _: form.load(aligned))

    unused = [next(iter(cases.values()))[1]]
    return race({name: fixed(*case) for name, case in cases.items()}, lambda: unused, 1, seconds)


def _compared(row: ResizeRow, timings: dict[str, Timing], name: str, base: str) -> Record:
    return {
        "row": row.number,
        "name": name,
        "milliseconds": timings[name].milliseconds,
        "spread": timings[name].spread,
        "relative": timings[name].milliseconds / timings[base].milliseconds,
    }


def hard(row: ResizeRow, seconds: float) -> Iterator[Record]:
    kinds = [hard_data.HardData("random", random_inputs(row, rng)[0], 1)]
    kinds += hard_data.kinds(row, rng)
    timings = _race({kind.name: (row, kind.x) for kind in kinds}, seconds)
    for kind in kinds:
        outputs = ours(row, 1).result(kind.x).size
        yield (
            _compared(row, timings, kind.name, "random")
            | {name: count / outputs for name, count in _native.last_statistics().items()}
            | {"limit": kind.limit, "built_share": kind.built_share}
        )


def types(row: ResizeRow, seconds: float) -> Iterator[Record]:
    rows = {name: replace(row, type_name=name) for name in _TYPES + _WIDE_TYPES}
    cases = {name: (typed, random_inputs(typed, rng)[0]) for name, typed in rows.items()}
    timings = _race(cases, seconds)
    for name in rows:
        limit = 30 if name in _WIDE_TYPES else None
        yield _compared(row, timings, name, "float32") | {"limit": limit}


def _resident_kibibytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _extra_kibibytes(row: ResizeRow) -> int:
    """How far a first call raises a new process's peak: tables, workspace and code."""
    x = aligned_empty(row.shape(row.source), row.dtype)
    call = ours(row, 1).load(x)
    before = _resident_kibibytes("VmRSS")
    call()
    return _resident_kibibytes("VmHWM") - before


def scaling(row: ResizeRow, seconds: float) -> Iterator[Record]:
    rows = {"as it is": row}
    for name, (down, across) in {"10x the height": (10, 1), "10x the width": (1, 10)}.items():
        source, target = ((h * down, w * across) for h, w in (row.source, row.target))
        rows[name] = replace(row, source=source, target=target)
    cases = {name: (sized, random_inputs(sized, rng)[0]) for name, sized in rows.items()}
    timings = _race(cases, seconds)
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as fresh:
        for name, sized in rows.items():
            elements = math.prod(sized.shape(sized.source)) + math.prod(sized.shape(sized.target))
            yield _compared(row, timings, name, "as it is") | {
                "tensor_kibibytes": elements * row.dtype.itemsize // 1024,
                "extra_kibibytes": fresh.submit(_extra_kibibytes, sized).result(),
            }


STUDIES = {
    "hard": (hard, (4, 5, 7, 11, 13, 15)),
    "types": (types, (5, 11, 15)),
    "scaling": (scaling, (4, 7, 11, 15)),
}
