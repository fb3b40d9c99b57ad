"""Raises a model to the first opset in which a Resize can state its coordinates."""

import copy

import onnx
import onnx.version_converter
from onnx import helper

from halfpixel._model.graphs import all_nodes
from halfpixel._onnx.building import OLDEST_IR_VERSION
from halfpixel._onnx.schemas import domain_name

OPSET_WITH_COORDINATES = 11
_ASIDE = "halfpixel.aside"


def raise_opset(model: onnx.ModelProto) -> None:
    """Its Resizes must have that opset's form already, and it must have no Upsample.

    onnx's converter does the other nodes. It passes over a domain that it does not know.
    """
    if model.functions:
        raise ValueError("its functions have other versions of operators")
    hidden = copy.deepcopy(model)
    hidden.opset_import.add(domain=_ASIDE, version=1)
    for node in all_nodes(hidden.graph.node):
        if node.op_type == "Resize" and not domain_name(node.domain):
            node.domain = _ASIDE
    try:
        converted = onnx.version_converter.convert_version(hidden, OPSET_WITH_COORDINATES)
    except Exception as error:  # It raises several types, with no common base.
        raise ValueError(f"onnx cannot convert it: {error}") from error
    for node in all_nodes(converted.graph.node):
        if node.domain == _ASIDE:
            node.ClearField("domain")

    # The converter drops some of what the graph states, and restates its outputs' shapes.
    graph = model.graph
    del graph.node[:]
    graph.node.extend(converted.graph.node)
    constants = {tensor.name for tensor in graph.initializer}
    graph.initializer.extend(it for it in converted.graph.initializer if it.name not in constants)
    if model.ir_version < OLDEST_IR_VERSION:  # It had to list its constants as inputs.
        inputs = [info for info in graph.input if info.name not in constants]
        del graph.input[:]
        graph.input.extend(inputs)
    for each in model.opset_import:
        if not domain_name(each.domain):
            each.version = OPSET_WITH_COORDINATES
    needed = helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True)
    model.ir_version = max(model.ir_version, needed)
