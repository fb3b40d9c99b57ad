"""Audits a model's Resizes at every size of its ranges, and works out which sizes are at fault."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence

from halfpixel._audit.gaps import Gap
from halfpixel._audit.ranges import Shapes, Sweep
from halfpixel._audit.results import OTHERS, Node
from halfpixel._check.checking import Progress
from halfpixel._text import runs_of

# So many combinations are drawn, to see whether one range changes what another does to a node.
_DRAWS = 24
# If it does, they are all audited, where there are no more than this.
_MOST_COMBINATIONS = 1024

_Combination = tuple[int, ...]  # A size for each range.


def _lengths(node: Node, axis: int | None) -> tuple[int, ...]:
    """What a hazard on that axis depends on."""
    shapes = (node.shape or [], node.output_shape or [])
    if axis is None:
        return tuple(length for shape in shapes for length in shape)
    return tuple(length for shape in shapes for length in shape[axis : axis + 1])


def _axes(node: Node) -> set[tuple[int, ...]]:
    """Each axis, with its lengths before and after."""
    return {(axis, *_lengths(node, axis)) for axis in range(len(node.shape or []))}


def _changed_axes(node: Node) -> int:
    return sum(n != m for n, m in zip(node.shape or [], node.output_shape or [], strict=False))


def _merge(node: Node, label: str, audited: Mapping[int, Node]) -> None:
    if audited:
        node.gaps = [gap for gap in node.gaps if not node.skipped]
    varies: dict[int | None, bool] = {}
    for size, each in audited.items():
        for gap in each.gaps:
            node.add_gap(gap)
        for found in each.hazards:
            entry = node.add(found)
            if found.axis not in varies:
                lengths = {_lengths(other, found.axis) for other in audited.values()}
                varies[found.axis] = len(lengths) > 1
            for runtime in found.runtimes if varies[found.axis] else ():
                entry.sizes.setdefault(label, {}).setdefault(runtime, []).append(size)


class Sweeper:
    """Adds to `nodes`, the Resizes as they were examined at `base`."""

    def __init__(
        self,
        nodes: Sequence[Node],
        base: Shapes,
        sweeps: Sequence[Sweep],
        examine_at: Callable[[Shapes, bool], list[Node]],
        progress: Progress,
    ) -> None:
        """`examine_at` takes shapes, and whether each hazard's sentence needs its figures."""
        self._nodes, self._base, self._sweeps = nodes, base, sweeps
        self._examine_at, self._progress = examine_at, progress
        self._described = self._kinds(nodes)

    def run(self) -> None:
        """Each range is swept alone, since a hazard belongs to one axis."""
        by_sweep = [self._sweep(sweep) for sweep in self._sweeps]
        for sweep, found in zip(self._sweeps, by_sweep, strict=True):
            self._add_lost_sizes(sweep, found)
        if len(self._sweeps) > 1:
            self._combine(by_sweep)

    @staticmethod
    def _kinds(nodes: Sequence[Node]) -> set[tuple[object, ...]]:
        """A node keeps the first sentence of each."""
        return {
            (index, hazard.key, hazard.runtimes == [OTHERS])
            for index, node in enumerate(nodes)
            for hazard in node.hazards
        }

    def _examine(self, shapes: Shapes) -> list[Node]:
        found = self._examine_at(shapes, False)
        if not (kinds := self._kinds(found)) <= self._described:
            self._described |= kinds
            found = self._examine_at(shapes, True)
        self._progress.advance(any(node.hazards for node in found))
        return found

    def _sweep(self, sweep: Sweep) -> dict[int, list[Node]]:
        self._progress.begin(sweep.label, len(sweep.sizes))
        found = {size: self._examine(sweep.at(size, self._base)) for size in sweep.sizes}
        for index, node in enumerate(self._nodes):
            audited = {size: each[index] for size, each in found.items() if not each[index].skipped}
            _merge(node, sweep.label, audited)
        return found

    def _add_lost_sizes(self, sweep: Sweep, found: Mapping[int, Sequence[Node]]) -> None:
        for index, node in enumerate(self._nodes):
            lost = [size for size, each in found.items() if each[index].skipped]
            if lost and not node.skipped:
                reason = (
                    f"with {sweep.label} at {runs_of(lost)} the model's shapes do not fit together"
                )
                remedy = "give only the sizes that the model takes, with a step as in 32..640/32"
                node.add_gap(Gap("sizes", reason, remedy))

    def _combine(self, by_sweep: Sequence[Mapping[int, Sequence[Node]]]) -> None:
        """Finds the nodes that meet lengths in a combination that no range alone gave them."""
        live = [index for index, node in enumerate(self._nodes) if not node.skipped]
        fitting = [
            {size: each for size, each in found.items() if not any(each[i].skipped for i in live)}
            or found
            for found in by_sweep
        ]
        met = {
            index: set().union(
                *(_axes(each[index]) for found in by_sweep for each in found.values())
            )
            for index in live
        }
        sizes = [list(found) for found in fitting]
        generator = random.Random(0)
        drawn = {tuple(map(generator.choice, sizes)) for _ in range(_DRAWS)}
        drawn.add(tuple(each[-1] for each in sizes))
        # Some runtimes copy a tensor only if it keeps every length.
        drawn.update(
            tuple(
                min(found, key=lambda size: _changed_axes(found[size][index])) for found in fitting
            )
            for index in live
        )
        entangled = {
            index
            for found in self._audit_all(sorted(drawn))
            for index in live
            if found[index].skipped or not _axes(found[index]) <= met[index]
        }
        if entangled and math.prod(map(len, sizes)) <= _MOST_COMBINATIONS:
            every = list(itertools.product(*sizes))
            entangled = {i for found in self._audit_all(every) for i in live if found[i].skipped}
            reason = "in some combinations of the ranges the model's shapes do not fit together"
            remedy = "give one range at a time"
        else:
            reason = (
                "one range changes what another does to it, and they have too many combinations"
            )
            remedy = f"give one range at a time, or at most {_MOST_COMBINATIONS:,} combinations"
        for index in entangled:
            self._nodes[index].add_gap(Gap("sizes", reason, remedy))

    def _audit_all(self, combinations: Sequence[_Combination]) -> Iterator[list[Node]]:
        self._progress.begin("combinations", len(combinations))
        for sizes in combinations:
            shapes = self._base
            for sweep, size in zip(self._sweeps, sizes, strict=True):
                shapes = sweep.at(size, shapes)
            found = self._examine(shapes)
            for node, each in zip(self._nodes, found, strict=True):
                for hazard in each.hazards:
                    node.add(hazard)
                for gap in () if each.skipped else each.gaps:
                    node.add_gap(gap)
            yield found
