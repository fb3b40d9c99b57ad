"""Replaces nodes of a model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import onnx
from onnx import helper

from halfpixel._model.graphs import Place, all_graphs, graph_at, names_read
from halfpixel._onnx.building import OLDEST_IR_VERSION


def add_constants(model: onnx.ModelProto, constants: Sequence[onnx.TensorProto]) -> None:
    """Every subgraph sees them."""
    model.graph.initializer.extend(constants)
    if model.ir_version < OLDEST_IR_VERSION:
        for each in constants:
            model.graph.input.append(
                helper.make_tensor_value_info(each.name, each.data_type, each.dims)
            )


def replace_node(model: onnx.ModelProto, place: Place, nodes: Sequence[onnx.NodeProto]) -> None:
    nest, position = place
    graph = graph_at(model.graph, nest)
    del graph.node[position]
    for node in reversed(nodes):
        graph.node.insert(position, node)


def set_attributes(node: onnx.NodeProto, attributes: Mapping[str, Any]) -> None:
    _remove_named(node.attribute, set(attributes))
    node.attribute.extend(helper.make_attribute(*each) for each in attributes.items())


def _remove_named(items: Any, names: set[str]) -> None:
    for index in reversed(range(len(items))):
        if items[index].name in names:
            del items[index]


def remove_unread(model: onnx.ModelProto, names: Iterable[str]) -> None:
    """And then what only they read. An input stays, unless it is a constant too."""
    outputs = {"", *(info.name for info in model.graph.output)}
    candidates = set(names)
    while unread := candidates - names_read(model.graph.node) - outputs:
        candidates = set()
        for graph in list(all_graphs(model.graph)):
            constants = unread & {tensor.name for tensor in graph.initializer}
            _remove_named(graph.initializer, constants)
            _remove_named(graph.input, constants)
            _remove_named(graph.value_info, unread)
            for index in reversed(range(len(graph.node))):
                if (node := graph.node[index]).output and unread.issuperset(node.output):
                    candidates.update(node.input)
                    del graph.node[index]
