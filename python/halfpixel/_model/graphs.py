"""Finding one's way among a model's nested graphs."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from graphlib import CycleError, TopologicalSorter

import onnx

# The way down to a subgraph: at each level, a node's position and the name of its attribute.
Nest = tuple[tuple[int, str], ...]
# A node's graph, and its position there.
Place = tuple[Nest, int]


def subgraphs(node: onnx.NodeProto) -> dict[str, onnx.GraphProto]:
    return {each.name: each.g for each in node.attribute if each.HasField("g")}


def graph_at(graph: onnx.GraphProto, nest: Nest) -> onnx.GraphProto:
    for position, attribute in nest:
        graph = subgraphs(graph.node[position])[attribute]
    return graph


def all_nodes(nodes: Iterable[onnx.NodeProto]) -> Iterator[onnx.NodeProto]:
    """With those of their subgraphs."""
    for node in nodes:
        yield node
        for graph in subgraphs(node).values():
            yield from all_nodes(graph.node)


def all_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for node in all_nodes(graph.node):
        yield from subgraphs(node).values()


def names_read(nodes: Iterable[onnx.NodeProto]) -> set[str]:
    """A subgraph reads its outer scope without naming it as an input."""
    names: set[str] = set()
    for node in all_nodes(nodes):
        names.update(node.input)
        names.update(info.name for graph in subgraphs(node).values() for info in graph.output)
    return names - {""}


def sort_nodes(graph: onnx.GraphProto) -> None:
    """Puts each after those that it reads, as some converters fail to. Sorted ones stay put."""
    for each in list(all_graphs(graph))[::-1]:
        writers = {name: at for at, node in enumerate(each.node) for name in node.output}
        before = {
            at: [writers[name] for name in names_read([node]) if name in writers]
            for at, node in enumerate(each.node)
        }
        if all(other < at for at, others in before.items() for other in others):
            continue
        try:
            nodes = [deepcopy(each.node[at]) for at in TopologicalSorter(before).static_order()]
        except CycleError as error:
            name = each.node[error.args[1][0]].output[0]
            raise ValueError(f"the model's tensor {name!r} depends on itself") from None
        del each.node[:]
        each.node.extend(nodes)


class Namer:
    """Gives names that no tensor or node of the graph has."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._taken = {name for node in all_nodes(graph.node) for name in (node.name, *node.output)}
        for each in all_graphs(graph):
            self._taken.update(info.name for info in each.input)
            self._taken.update(tensor.name for tensor in each.initializer)

    def __call__(self, stem: str) -> str:
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name
