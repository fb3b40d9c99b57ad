"""Asks the C++ audit about each node, at one set of shapes."""

import re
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
from halfpixel._audit.stand_ins import quantizer_call, resize_at
from halfpixel._model.excerpts import chains
from halfpixel._model.graphs import Place
from halfpixel._model.inference import Site, Unreadable
from halfpixel._onnx.judging import per_tensor
from halfpixel._onnx.operators import Call

_Units = Sequence[Sequence[Site]]

_QUANTIZERS = {
    "QuantizeLinear": _native.quantize_hazards,
    "DequantizeLinear": _native.dequantize_hazards,
    "FakeQuantize": _native.fake_quantize_hazards,
}
# These come from a node's attributes and types. One counts if it is found at each of these lengths.
_OF_ANY_SHAPE = (
    "ignored-attribute",
    "export-mismatch",
    "integer-interpolation",
    "optimiser-rewrite",
)
_MADE_UP_LENGTHS = (60, 97)


def reason_of(error: Exception) -> str:
    """Without the name of the function that raised it."""
    return re.sub(r"^\w+: ", "", str(error))


def _as_unit(chain: Sequence[Site], call: Call) -> Call | None:
    """The Resize with its two quantizers (R8), if they are of a kind that R8 covers."""
    first, _, last = chain
    try:
        codes = np.broadcast_to(np.zeros((), first.data.dtype), call.arguments[0].shape)
        quantize = last.call(np.zeros((), call.arguments[0].dtype))
        (output,) = quantize.run(threads=1)
        before, after = per_tensor(first.call(codes), codes, "x"), per_tensor(quantize, output, "y")
    except (TypeError, ValueError):  # Each of the two reports its own trouble.
        return None
    if not (before and after):
        return None
    return Call(
        call.function, (codes,), {**call.keywords, **before, **after, "dtype": output.dtype}
    )


def _units_by_resize(sites: Sequence[Site]) -> Mapping[Place, _Units]:
    """A Resize has one for each quantizer that reads it."""
    units = defaultdict(list)
    for chain in chains(sites):
        if len(chain) > 1:
            units[chain[1].place].append(chain)
    return units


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
            alone = site.call()
            node.output_shape = site.resized_shape()
            whole = [_as_unit(unit, alone) for unit in units]
            node.is_examined_as_unit = bool(whole) and all(whole)
            calls = [call or alone for call in whole] or [alone]
            answers = [
                _native.resize_hazards(question, *it.arguments, **it.keywords) for it in calls
            ]
            for gap in self._question.gaps_of_old_operators(site, alone):
                node.add_gap(gap)
        elif ask := _QUANTIZERS.get(site.node.op_type):
            call = quantizer_call(site)
            answers = [ask(question, *call.arguments, **call.keywords)]
        else:
            answers = [_native.dynamic_quantize_hazards(question)]
        for hazards, doubts in answers:
            for fields in hazards:
                node.add(Hazard(*fields[:4], fields[4] or [OTHERS]))
            for doubt in doubts:
                node.add_gap(self._question.gap_of_doubt(*doubt))
        for label in self._question.unknown:
            node.add_gap(gaps.unmodelled(label, f"{label} has no profile"))


def _invalid(error: Exception) -> Gap:
    return Gap("invalid", reason_of(error), "mend the node")
