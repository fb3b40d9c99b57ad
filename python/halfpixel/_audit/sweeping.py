"""Audits a model at every size of its ranges, and works out which sizes are at fault."""

from collections.abc import Callable, Mapping, Sequence

from halfpixel._audit.ranges import Shapes, Sweep
from halfpixel._audit.results import Node
from halfpixel._check.checking import Progress
from halfpixel._text import runs_of


def _lengths(node: Node, axis: int | None) -> tuple[int, ...]:
    """What a hazard on that axis depends on."""
    shapes = (node.shape or [], node.output_shape or [])
    if axis is None:
        return tuple(length for shape in shapes for length in shape)
    return tuple(length for shape in shapes for length in shape[axis : axis + 1])


def _merge(node: Node, label: str, by_size: Mapping[int, Node]) -> None:
    audited = {size: each for size, each in by_size.items() if not each.skipped}
    if audited:
        node.skipped = ""
    varies: dict[int | None, bool] = {}
    for size, each in audited.items():
        node.unmodelled = each.unmodelled | node.unmodelled
        for found in each.hazards:
            entry = node.add(found)
            if found.axis not in varies:
                lengths = {_lengths(other, found.axis) for other in audited.values()}
                varies[found.axis] = len(lengths) > 1
            for runtime in found.runtimes if varies[found.axis] else ():
                entry.sizes.setdefault(label, {}).setdefault(runtime, []).append(size)


def sweep_all(
    nodes: Sequence[Node],
    base: Shapes,
    sweeps: Sequence[Sweep],
    examine_at: Callable[[Shapes], list[Node]],
    progress: Progress,
) -> list[str]:
    """Adds to `nodes`, which were examined at `base`. Returns notes.

    Each range is swept alone, since a hazard belongs to one axis.
    """
    lost = {}
    for sweep in sweeps:
        progress.begin(sweep.label, len(sweep.sizes))
        found = {}
        for size in sweep.sizes:
            found[size] = examine_at(sweep.at(size, base))
            progress.advance(any(node.hazards for node in found[size]))
        for index, node in enumerate(nodes):
            _merge(node, sweep.label, {size: each[index] for size, each in found.items()})
        lost[sweep.label] = {
            size: [index for index, node in enumerate(each) if node.skipped]
            for size, each in found.items()
        }
    notes = []
    for label, by_size in lost.items():
        sizes = [size for size, each in by_size.items() if any(not nodes[i].skipped for i in each)]
        if sizes:
            notes.append(
                f"with {label} at {runs_of(sizes)} the model's shapes do not fit together, "
                "so some nodes were not audited there"
            )
    return notes
