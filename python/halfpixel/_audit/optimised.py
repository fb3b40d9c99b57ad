"""The nodes that ONNX Runtime's optimiser makes. A tap on the original graph would stop it."""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from halfpixel._audit.results import Node
from halfpixel._audit.subject import Subject
from halfpixel._audit.tapping import save_optimised
from halfpixel._audit.trials import Excerpt, excerpts_of
from halfpixel._model.graphs import all_nodes
from halfpixel._model.inference import is_ours
from halfpixel._onnx.schemas import full_name
from halfpixel._onnx.tensors import Array
from halfpixel._text import count_of


def _essence(excerpt: Excerpt) -> tuple[object, ...]:
    """The saved graph spells out default attributes, so those are no sign of a change."""
    graph = excerpt.model.graph
    constants = [each.SerializeToString() for each in graph.initializer]
    return *(node.op_type for node in graph.node), excerpt.x.dtype, excerpt.x.shape, *constants


def optimised_excerpts(
    subject: Subject,
    level: str,
    feeds: Mapping[str, Array],
    originals: Sequence[Excerpt],
    nodes: Sequence[Node],
) -> tuple[list[Excerpt], list[str]]:
    """Those that the original lacks, and notes. One that kept its name keeps its node."""
    with tempfile.TemporaryDirectory(prefix="halfpixel-") as folder:
        path = Path(folder, "optimised.onnx")
        save_optimised(subject.model, subject.path.parent, level, path)
        optimised = Subject(path)
        sites = optimised.infer({name: list(x.shape) for name, x in feeds.items()})
        tapped = optimised.run(sites, feeds)
        made = [Node(site.name, site.node.op_type) for site in sites]
        found = excerpts_of(sites, tapped, made, optimised.model.ir_version)
    known = set(map(_essence, originals))
    by_name = {(node.name, node.operator): node for node in nodes}
    changed = [
        Excerpt(it.name, by_name.get((it.node.name, it.node.operator), it.node), it.model, it.x)
        for it in found
        if _essence(it) not in known
    ]
    private = Counter(
        full_name(node)
        for node in all_nodes(optimised.model.graph.node)
        if node.op_type in ("Resize", "Upsample") and not is_ours(node)
    )
    notes = [
        f"the optimised graph has {count_of(count, 'node')} of {name}, whose private layout "
        "cannot be tapped; the original Resize was judged"
        for name, count in private.items()
    ]
    return changed, notes
