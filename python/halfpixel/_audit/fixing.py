"""--fix: a copy of the model, with each fragile Resize in a portable form."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import onnx

from halfpixel import _native
from halfpixel._audit.disagreement import output_of
from halfpixel._audit.pinning import Pinning
from halfpixel._audit.question import Question
from halfpixel._audit.ranges import Shapes
from halfpixel._audit.results import Node
from halfpixel._audit.rewrites import Rewrite
from halfpixel._audit.subject import Subject
from halfpixel._model.editing import add_constants, remove_unread, replace_node
from halfpixel._model.graphs import Namer
from halfpixel._model.inference import Site
from halfpixel._model.opsets import OPSET_WITH_COORDINATES, raise_opset
from halfpixel._onnx.graph import reason_of
from halfpixel._onnx.schemas import is_ours

_ROUNDING = "ONNX has no way to state how it rounds"
_WITHOUT_FORM = {
    "integer-interpolation": _ROUNDING,
    "optimiser-rewrite": "turn the optimiser off, or give its two quantizers other scales",
    "quantizer-formula": _ROUNDING,
    "other-rounding": _ROUNDING,
    "odd-zero-point": "an even zero point would have another range, so it is not equivalent",
}


def _attribute_value(name: str, text: str) -> object:
    return float(text) if name == "cubic_coeff_a" else {"true": 1, "false": 0}.get(text, text)


class Fix:
    def __init__(
        self, subject: Subject, question: Question, shapes: Shapes, has_ranges: bool
    ) -> None:
        self._subject, self._against = subject, question.against
        self._question = question.about(subject.model)
        self._pinning = Pinning(subject, shapes, has_ranges)
        self._fresh = Namer(subject.model.graph)

    def apply(
        self,
        sites: Sequence[Site],
        nodes: Sequence[Node],
        survey: Callable[[onnx.ModelProto], list[Node]],
    ) -> tuple[onnx.ModelProto, list[str]]:
        """The copy, and notes. Each fragile node is told what became of it.

        `survey` audits the copy, since a Resize that was restated may still have other hazards.
        """
        done: dict[int, Rewrite] = {}
        for index, (site, node) in enumerate(zip(sites, nodes, strict=True)):
            try:
                if node.is_fragile:
                    done[index] = self._rewrite(index, site, node)
            except (TypeError, ValueError) as error:
                node.left_alone = reason_of(error)
        notes = []
        raising = [index for index, it in done.items() if it.opset != it.site.opset]
        try:
            model = self._raised(sites, done) if raising else self._copy_with(done)
            notes += [f"the fixed model has opset {OPSET_WITH_COORDINATES}"] if raising else []
        except (TypeError, ValueError) as error:
            for index in raising:
                del done[index]
                nodes[index].rewritten = ""
                nodes[index].left_alone = (
                    f"it needs opset {OPSET_WITH_COORDINATES}, and the model cannot be raised to "
                    f"that: {reason_of(error)}"
                )
            model = self._copy_with(done)
        gathered = {index for index, it in done.items() if not any(map(is_ours, it.nodes))}
        if len(gathered) < len(done):
            kept = [nodes[index] for index in range(len(sites)) if index not in gathered]
            for node, again in zip(kept, survey(model), strict=True):
                if node.rewritten and again.hazards:
                    names = ", ".join(dict.fromkeys(hazard.name for hazard in again.hazards))
                    node.left_alone = f"it still has {names}"
        remove_unread(model, (name for it in done.values() for name in it.site.node.input))
        pinned = self._pinning.apply(model.graph)
        return model, notes + [f"the fixed model takes only {text}" for text in pinned]

    def _copy_with(self, rewrites: Mapping[int, Rewrite]) -> onnx.ModelProto:
        model = copy.deepcopy(self._subject.model)
        for index in sorted(rewrites, reverse=True):  # So that no position shifts before its use.
            replace_node(model, rewrites[index].site.place, rewrites[index].nodes)
            add_constants(model, rewrites[index].constants)
        return model

    def _raised(self, sites: Sequence[Site], done: Mapping[int, Rewrite]) -> onnx.ModelProto:
        """Every other Resize must then say what its old opset implied."""
        rewrites = dict(done)
        for index, site in enumerate(sites):
            if site.resizes and index not in done:
                rewrites[index] = Rewrite(site, self._fresh)
                rewrites[index].restate({}, [], open_batch=False)
                is_linear = any(each.s == b"linear" for each in site.node.attribute)
                if site.node.op_type == "Resize" and not is_linear:
                    self._pinning.rely_on_scales(index)
        raise_opset(model := self._copy_with(rewrites))
        return model

    def _fold(self, index: int, site: Site, node: Node) -> Rewrite:
        """No runtime can get a constant wrong."""
        operation = site.operation(site.data.known("input"))
        if node.restated:
            restated = {**operation.attributes, **node.restated}
            (result,) = replace(operation, attributes=restated).run()
        else:
            result = output_of(operation, self._against)
        rewrite = Rewrite(site, self._fresh)
        rewrite.fold(result)
        self._pinning.rely_on(index, takes_any_batch=False)
        node.rewritten = "a constant, since it resizes only constants"
        is_misstated = any(hazard.name == "export-mismatch" for hazard in node.hazards)
        if is_misstated and not (self._against or node.restated):
            node.left_alone = (
                "it is as the model states; --against pytorch would fold it as PyTorch"
            )
        return rewrite

    def _rewrite(self, index: int, site: Site, node: Node) -> Rewrite:
        names = [hazard.name for hazard in node.hazards]
        if site.resizes and (constant := self._pinning.on_constants(index)):
            return self._fold(index, constant, node)
        if node.restated:
            rewrite = Rewrite(site, self._fresh)
            rewrite.restate(node.restated, [], open_batch=False)
            changes = [f"{name}={value}" for name, value in node.restated.items()]
            node.rewritten = f"Resize with {', '.join(changes)}"
            return rewrite
        if not site.resizes or set(names) <= _WITHOUT_FORM.keys():
            raise ValueError(_WITHOUT_FORM.get(next(iter(names), ""), "it has no other form"))
        if "export-mismatch" in names and not self._against:
            raise ValueError("--against pytorch would restate it with PyTorch's attributes")
        operation, unfixed = site.operation(), self._pinning.obstacle(index)
        gathers, choices, sizes, obstacle = _native.portable_form(
            operation.native(),
            self._question,
            not unfixed,
            site.opset >= OPSET_WITH_COORDINATES or "export-mismatch" in names,
        )
        if obstacle:
            raise ValueError(f"{obstacle}, and {unfixed}" if unfixed else obstacle)
        rewrite, any_batch = Rewrite(site, self._fresh), self._pinning.passes_batch(index)
        if gathers:
            any_batch &= 0 not in gathers
            rewrite.gather(gathers)
            summary = "Gather, with exact indices"
        else:
            attributes = {name: _attribute_value(name, text) for name, text in choices.items()}
            stated = operation.attributes.get("axes") or [0]
            axes = [axis % operation.data.ndim for axis in stated]
            if axes != stated:
                attributes["axes"] = axes
            any_batch &= 0 not in axes[1:]
            rewrite.restate(attributes, sizes, any_batch and axes[0] == 0)
            changes = [f"{name}={value}" for name, value in attributes.items()]
            summary = f"Resize with {', '.join([*changes, 'sizes'] if sizes else changes)}"
        rewrite.check(self._against)
        if gathers or sizes:
            self._pinning.rely_on(index, any_batch)
        node.rewritten = summary
        return rewrite
