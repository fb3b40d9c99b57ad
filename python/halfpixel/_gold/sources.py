"""Where the cases of a gold folder come from: the suite, a shape, or a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halfpixel._files.picture import notes
from halfpixel._gold.extraction import Extraction, extract
from halfpixel._gold.nodes import resize_node
from halfpixel._schemas import SCHEMAS
from halfpixel._suite import SUITE_VERSION, Case, Filters, generate, vectors_for
from halfpixel._text import some_of

_RESIZE_MODES = SCHEMAS["Resize"].modes
_USUAL_TYPES = ("float32", "uint8")
_NEAREST_ONLY = ("bool", "string")


@dataclass(frozen=True)
class Source:
    cases: Iterator[Case]
    origin: dict[str, Any]  # For the manifest.


def _origin(filters: Filters, seed: int, **more: Any) -> dict[str, Any]:
    return {"suite_version": SUITE_VERSION, "seed": seed, "filters": vars(filters), **more}


def from_suite(filters: Filters, seed: int) -> Source:
    return Source(generate(filters, seed), _origin(filters, seed))


def from_shape(
    shape: Sequence[int], options: Mapping[str, Any], filters: Filters, seed: int
) -> Source:
    """A Resize in each of the filters' modes and types."""
    if other := [mode for mode in filters.modes if mode not in _RESIZE_MODES]:
        raise ValueError(f"--shape makes a Resize, which has no mode {other[0]}")
    if filters.operators and "Resize" not in filters.operators:
        raise ValueError("--shape makes a Resize; for other operators, give --from MODEL.onnx")

    def cases() -> Iterator[Case]:
        for name in filters.types or _USUAL_TYPES:
            for mode in filters.modes or (
                _RESIZE_MODES[:1] if name in _NEAREST_ONLY else _RESIZE_MODES
            ):
                case = resize_node(shape, name, {**options, "mode": mode}).case()
                if filters.admits(case):
                    yield from vectors_for(case, seed)

    return Source(cases(), _origin(filters, seed, shape=list(shape)))


def _cases_of(extraction: Extraction, filters: Filters, seed: int) -> Iterator[Case]:
    reasons = []

    def leave_out(names: list[str], reason: str) -> None:
        reasons.append(f"{some_of(names)}: {reason}")
        notes.warning("left out %s", reasons[-1])

    for reason, names in extraction.skipped.items():
        leave_out(names, reason)
    unusable = 0
    for node in extraction.nodes:
        # The weights of a large model would take long to reach the filter.
        if filters.max_elements and node.size > filters.max_elements:
            continue
        try:
            case = node.case()
        except (TypeError, ValueError) as error:
            leave_out(node.sources, str(error))
            unusable += 1
        else:
            if filters.admits(case):
                yield from vectors_for(case, seed)
    if unusable == len(extraction.nodes):
        raise ValueError(f"no node of the model can be used; {some_of(reasons)}")


def from_model(
    path: Path, shapes: Mapping[str, Sequence[int]], filters: Filters, seed: int
) -> Source:
    extraction = extract(path, shapes)
    nodes = {node.name: node.sources for node in extraction.nodes}
    origin = _origin(filters, seed, model=path.name, nodes=nodes)
    return Source(_cases_of(extraction, filters, seed), origin)
