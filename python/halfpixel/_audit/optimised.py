"""The nodes that ONNX Runtime's optimiser makes. A tap on the original graph would stop it."""

import copy
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._audit.gaps import Gap
from halfpixel._audit.results import Node
from halfpixel._audit.subject import Subject
from halfpixel._audit.tapping import BLOCKED, save_optimised
from halfpixel._audit.trials import Excerpt, excerpts_of
from halfpixel._model.graphs import all_nodes
from halfpixel._model.inference import Site
from halfpixel._onnx.building import PLAIN_OPSET
from halfpixel._onnx.schemas import full_name, is_ours
from halfpixel._onnx.tensors import Array

_WIDEST_BLOCK = 16  # Of channels.
_WITHIN = "the optimised graph"


def unseen(label: str, reason: str) -> Gap:
    """The gap of a node whose form in the optimised graph was not judged."""
    remedy = "turn the optimiser off, here with --runtime onnxruntime:optimization=none"
    return Gap("not-run", f"in the optimised graph, {reason}", remedy, label)


def _essence(excerpt: Excerpt) -> tuple[object, ...]:
    """The saved graph spells out default attributes, so those are no sign of a change."""
    graph = excerpt.model.graph
    constants = [each.SerializeToString() for each in graph.initializer]
    return *(node.op_type for node in graph.node), excerpt.x.dtype, excerpt.x.shape, *constants


def _in_blocked_layout(upsample: onnx.NodeProto, original: Excerpt) -> Excerpt:
    """The original's input is put into that layout for the new node, and its output taken out."""
    channels = original.x.shape[1]
    pads = np.array([0, 0, 0, 0, 0, -channels % _WIDEST_BLOCK, 0, 0], np.int64)
    upsample = copy.deepcopy(upsample)
    upsample.input[:], upsample.output[:] = ["blocks"], ["resized"]
    output = original.model.graph.output[0].name
    nodes = [
        helper.make_node("Pad", ["x", "pads"], ["padded"]),
        helper.make_node("ReorderInput", ["padded"], ["blocks"], domain=BLOCKED),
        upsample,
        helper.make_node("ReorderOutput", ["resized"], [output], domain=BLOCKED, channels=channels),
    ]
    graph = helper.make_graph(
        nodes,
        "blocked",
        original.model.graph.input,
        [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)],
        [numpy_helper.from_array(pads, "pads")],
    )
    opsets = [helper.make_opsetid("", PLAIN_OPSET), helper.make_opsetid(BLOCKED, 1)]
    needed = helper.find_min_ir_version_for(opsets, ignore_unknown=True)
    model = helper.make_model(graph, opset_imports=opsets, ir_version=needed)
    return replace(original, name=f"{original.name} as {full_name(upsample)}", run_as=model)


class OptimisedGraph:
    """A node that kept its name, or that stands for one of the original's, shares its entry."""

    def __init__(self, subject: Subject, level: str, feeds: Mapping[str, Array]) -> None:
        with tempfile.TemporaryDirectory(prefix="halfpixel-") as folder:
            path = Path(folder, "optimised.onnx")
            save_optimised(subject.model, subject.path.parent, level, path)
            optimised = Subject(path)
            sites = optimised.infer({name: list(x.shape) for name, x in feeds.items()})
            self._nodes = [Node(site.name, site.node.op_type, _WITHIN) for site in sites]
            tapped = optimised.run(sites, feeds, whole=True)
            self._excerpts = excerpts_of(sites, tapped, self._nodes, optimised.model.ir_version)
        self._private = [
            node
            for node in all_nodes(optimised.model.graph.node)
            if node.op_type in ("Resize", "Upsample") and not is_ours(node)
        ]

    def changes(
        self, label: str, sites: Sequence[Site], nodes: Sequence[Node], originals: Sequence[Excerpt]
    ) -> tuple[list[Excerpt], list[Node]]:
        """The excerpts that the original lacks, and the nodes that it lacks."""
        by_name = {(node.name, node.operator): node for node in nodes}
        known = set(map(_essence, originals))
        changed = [
            replace(it, node=by_name.get((it.node.name, it.node.operator), it.node))
            for it in self._excerpts
            if _essence(it) not in known
        ]
        made = {id(it.node): it.node for it in changed if it.node.within == _WITHIN}
        for node in self._nodes:
            if not (reason := node.not_run):
                continue
            node.gaps.clear()
            entry = by_name.get((node.name, node.operator)) or made.setdefault(id(node), node)
            if not (entry.not_run or entry.skipped):
                entry.add_gap(unseen(label, reason))

        # The optimiser names a blocked node after the output of the one that it replaces.
        alone = {id(it.node): it for it in reversed(originals)}
        replaced = {
            f"{site.node.output[0]}_nchwc": node
            for site, node in zip(sites, nodes, strict=True)
            if site.resizes
        }
        for private in self._private:
            original = replaced.get(private.name) if private.domain == BLOCKED else None
            if original is None:
                entry = Node(
                    private.name or private.output[0], full_name(private), _WITHIN, is_known=False
                )
                entry.add_gap(unseen(label, "it has a private layout, and no known original"))
                made[id(entry)] = entry
            elif id(original) in alone:  # Or else it is unjudged already.
                changed.append(_in_blocked_layout(private, alone[id(original)]))
        return changed, list(made.values())
