"""Asks the C++ audit about each node, at one set of shapes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import onnx

from halfpixel import _native
from halfpixel._audit import gaps
from halfpixel._audit.gaps import Gap, Obstacle
from halfpixel._audit.question import Question
from halfpixel._audit.results import KNOWN_FAULT, OTHERS, Hazard, Node
from halfpixel._audit.stand_ins import on_any_shape, resize_at
from halfpixel._model import excerpts
from halfpixel._model.graphs import Place
from halfpixel._model.inference import Site, Unreadable
from halfpixel._onnx.graph import reason_of
from halfpixel._onnx.units import Unit, can_join, joined
from halfpixel._operation import Operation

_Units = Sequence[Unit[Site]]

# These come from a node's attributes and types. One counts if it is found at each of these lengths.
_OF_ANY_SHAPE = (
    "ignored-attribute",
    "export-mismatch",
    "integer-interpolation",
    "optimiser-rewrite",
)
_MADE_UP_LENGTHS = (60, 97)


def _as_one(unit: Unit[Site], middle: Operation) -> Operation | None:
    """The operation with its quantizers, if they are of a kind that R8 covers."""
    try:
        before = {
            name: it.operation(np.broadcast_to(np.zeros((), it.data.dtype), middle.data.shape))
            for name, it in unit.dequantizers.items()
        }
        after = unit.members[-1].operation(np.zeros((), middle.data.dtype))
        after.output()
        is_covered = all(map(can_join, [*before.values(), after]))
    except (TypeError, ValueError):  # Each quantizer reports its own trouble.
        return None
    return joined(Unit(before, middle, after)) if is_covered else None


def _units_by_resize(sites: Sequence[Site]) -> Mapping[Place, _Units]:
    """A Resize has one for each quantizer that reads it."""
    found = defaultdict(list)
    for unit in excerpts.units(sites):
        found[unit.middle.place].append(unit)
    return found


class Examiner:
    def __init__(
        self, question: Question, model: onnx.ModelProto, obstacles: Mapping[Place, Obstacle]
    ) -> None:
        """`obstacles` says why running the model left a site open. It may grow."""
        self._question, self._obstacles = question, obstacles
        self._native = {each: question.about(model, each) for each in (False, True)}

    def examine(self, sites: Sequence[Site]) -> list[Node]:
        """A node for each site."""
        units = _units_by_resize(sites)
        return [self._node(site, units[site.place], True) for site in sites]

    def examine_resizes(self, sites: Sequence[Site], with_figures: bool) -> list[Node]:
        """The others' hazards are the same at every size."""
        units = _units_by_resize(sites)
        return [self._node(it, units[it.place], with_figures) for it in sites if it.resizes]

    def add_hazards_of_any_shape(self, sites: Sequence[Site], nodes: Sequence[Node]) -> None:
        """To each Resize that was skipped."""
        units = _units_by_resize(sites)
        for site, node in zip(sites, nodes, strict=True):
            if site.resizes and any(gap.kind == "skipped" for gap in node.gaps):
                with suppress(TypeError, ValueError):  # It is unjudged in any case.
                    for hazard in self._hazards_of_any_shape(site, units[site.place]):
                        node.add(hazard)

    def _hazards_of_any_shape(self, site: Site, units: _Units) -> Iterator[Hazard]:
        first, second = (
            self._node(resize_at(site, length), units, False) for length in _MADE_UP_LENGTHS
        )
        # A fault is one of the layout, which only scales show.
        has_scales = any(it and it.value and it.size for it in site.inputs[2:3])
        names = (*_OF_ANY_SHAPE, KNOWN_FAULT) if has_scales else _OF_ANY_SHAPE
        again = {hazard.key: hazard.runtimes for hazard in second.hazards}
        for hazard in first.hazards:
            runtimes = [name for name in hazard.runtimes if name in again.get(hazard.key, ())]
            if hazard.name in names and runtimes:
                yield replace(hazard, axis=None, runtimes=runtimes)

    def _node(self, site: Site, units: _Units, with_figures: bool) -> Node:
        dtype = site.data.dtype
        within = " / ".join(attribute for _, attribute in site.nest)
        node = Node(site.name, site.node.op_type, within, dtype and dtype.name, site.data.shape)
        try:
            site.validate()
        except (TypeError, ValueError) as error:
            node.add_gap(_invalid(error))
            return node
        try:
            self._examine(site, units, self._native[with_figures], node)
        except (TypeError, ValueError) as error:
            node.add_gap(self._why_skipped(site, error))
        return node

    def _why_skipped(self, site: Site, error: Exception) -> Gap:
        reason = reason_of(error)
        if isinstance(error, Unreadable):
            return Gap("skipped", reason, "put the model's external data beside it")
        if site.is_resolved:
            return _invalid(error)
        if obstacle := self._obstacles.get(site.place):
            return Gap("skipped", f"{reason}: {obstacle}", obstacle.remedy)
        return Gap("skipped", reason, gaps.GIVE_INPUT)

    def _examine(self, site: Site, units: _Units, question: _native.Question, node: Node) -> None:
        if site.resizes:
            alone = site.operation()
            node.output_shape = site.resized_shape()
            whole = [_as_one(unit, alone) for unit in units]
            node.is_examined_as_unit = bool(whole) and all(whole)
            operations = [operation or alone for operation in whole] or [alone]
        else:
            operations = [on_any_shape(site)]
        answers = [_native.hazards(operation.native(), question) for operation in operations]
        for gap in self._question.gaps_of_old_operators(site) if site.resizes else ():
            node.add_gap(gap)
        for hazards, doubts in answers:
            for name, axis, attribute, sentence, runtimes in hazards:
                node.add(Hazard(name, axis, attribute, sentence, runtimes or [OTHERS]))
            for doubt in doubts:
                node.add_gap(self._question.gap_of_doubt(*doubt))
        for label in self._question.unknown:
            node.add_gap(gaps.unmodelled(label, f"{label} has no profile"))


def _invalid(error: Exception) -> Gap:
    return Gap("invalid", reason_of(error), "mend the node")
