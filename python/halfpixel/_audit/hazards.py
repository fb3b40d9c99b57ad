"""Asks the C++ audit about each node, at one set of shapes."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from halfpixel import _native
from halfpixel._audit.results import OTHERS, Hazard, Node
from halfpixel._model.excerpts import chains
from halfpixel._model.inference import Site
from halfpixel._onnx import operators
from halfpixel._onnx.judging import per_tensor
from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array

_MOST_AXES = 32


def reason_of(error: Exception) -> str:
    """Without the name of the function that raised it."""
    return re.sub(r"^\w+: ", "", str(error))


def _data_for(site: Site) -> Array:
    """A quantizer's hazards do not depend on its data's shape, so any that fits will do."""
    if site.data.shape is not None:
        return site.data.stand_in()
    scale = next(iter(site.parameters().values()))
    attributes = operators.Node(site.node, site.opset).attributes
    axis, shape = attributes.get("axis", 1), list(scale.shape)
    if attributes.get("block_size") and -len(shape) <= axis < len(shape):
        shape[axis] *= attributes["block_size"]
    elif scale.size > 1 and abs(axis) < _MOST_AXES:
        shape = [1] * axis + shape if axis >= 0 else shape + [1] * (-1 - axis)
    return np.broadcast_to(np.zeros((), site.data.dtype or scale.dtype), shape)


def _as_unit(chain: Sequence[Site], call: Call) -> Call:
    """The Resize with its two quantizers (R8), if they are of a kind that R8 covers."""
    first, _, last = chain
    try:
        codes = np.broadcast_to(np.zeros((), first.data.dtype), call.arguments[0].shape)
        quantize = last.call(np.zeros((), call.arguments[0].dtype))
        (output,) = quantize.run(threads=1)
        before, after = per_tensor(first.call(codes), codes, "x"), per_tensor(quantize, output, "y")
    except (TypeError, ValueError):  # Each of the two reports its own trouble.
        return call
    if not (before and after):
        return call
    return Call(
        call.function, (codes,), {**call.keywords, **before, **after, "dtype": output.dtype}
    )


def _examine(
    site: Site, units: Sequence[Sequence[Site]], question: _native.Question, node: Node
) -> None:
    operators.Node(site.node, site.opset)  # It checks the node against its schema.
    if site.resizes:
        node.output_shape = site.resized_shape()
        calls = [_as_unit(unit, site.call()) for unit in units] or [site.call()]
        ask = _native.resize_hazards
    elif site.node.op_type == "QuantizeLinear":
        calls, ask = [site.call(_data_for(site))], _native.quantize_hazards
    else:  # The others differ by their data alone.
        return
    for call in calls:
        found, unmodelled = ask(question, *call.arguments, **call.keywords)
        node.unmodelled |= unmodelled
        for fields in found:
            node.add(Hazard(*fields[:4], fields[4] or [OTHERS]))


def examine(sites: Sequence[Site], question: _native.Question) -> list[Node]:
    """A node for each site."""
    units = defaultdict(list)  # A Resize has one for each quantizer that reads it.
    for chain in chains(sites):
        if len(chain) > 1:
            units[chain[1].place].append(chain)
    nodes = []
    for site in sites:
        dtype = site.data.dtype
        within = " / ".join(attribute for _, attribute in site.nest)
        node = Node(site.name, site.node.op_type, within, dtype and dtype.name, site.data.shape)
        try:
            _examine(site, units[site.place], question, node)
        except (TypeError, ValueError) as error:
            node.skipped = reason_of(error)
        nodes.append(node)
    return nodes
