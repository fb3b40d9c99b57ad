"""int8 codes as uint8 ones that are 128 more. With the zero point moved too, they mean the same."""

import copy
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import onnx
from onnx import numpy_helper

from halfpixel._audit.network.pieces import Network, Piece
from halfpixel._model.editing import add_constants, remove_unread
from halfpixel._model.graphs import Namer
from halfpixel._observed import Array
from halfpixel._onnx.schemas import SPELLINGS, full_name
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER, parameter_names
from halfpixel._operation import Operation

_ZERO_POINT = 2  # Its place among a quantizer's inputs.
_WEIGHTS = "W"


def shifted(codes: Array) -> Array:
    """From either type to the other."""
    other = np.uint8 if codes.dtype == np.int8 else np.int8
    return np.asarray(codes.view(np.uint8) ^ np.uint8(0x80)).view(other)


def on_unsigned(unit: Operation) -> Operation:
    """With uint8 data and output. The weights stay."""
    data = [name for name in unit.operands if unit.schema.role_of(name) == "data"]
    names = [*data, *(parameter_names(name)[1] for name in (*data, "y"))]
    return replace(
        unit, operands={**unit.operands, **{n: shifted(unit.operands[n]) for n in names}}
    )


def moved_to_unsigned(network: Network) -> dict[str, tuple[str, str]]:
    """The int8 tensors that ONNX Runtime makes uint8 on x86: those that one node alone reads.

    For each, the outputs of its two quantizers.
    """

    def has_signed_zero(node: onnx.NodeProto) -> bool:
        name = "".join(node.input[_ZERO_POINT:])
        zero = network.constants.get(name, np.zeros(0))
        return zero.size == 1 and zero.dtype == np.int8

    def uses(name: str) -> int:
        inputs = (node.input for node in network.readers[name])
        return network.outputs.count(name) + sum(max(list(it).count(name), 1) for it in inputs)

    found = {}
    for node in network.model.graph.node:
        if node.op_type == QUANTIZER and has_signed_zero(node) and uses(node.output[0]) == 1:
            for reader in network.readers[node.output[0]]:
                is_pair = reader.op_type == DEQUANTIZER and has_signed_zero(reader)
                if is_pair and uses(reader.output[0]) == 1:
                    found[node.output[0]] = node.output[0], reader.output[0]
    return found


def is_moved(piece: Piece, moved: Collection[str]) -> bool:
    """Whether it is a unit whose data and output all are."""
    data = piece.step.sources.values() if piece.step else ()
    return piece.is_layer and all(name in moved for name in (*data, *piece.writes))


class _Editor:
    """Of a copy of a network's model, whose nodes it finds by their first outputs."""

    def __init__(self, network: Network, model: onnx.ModelProto) -> None:
        self.model, self._constants = model, network.constants
        self.nodes = {node.output[0]: node for node in model.graph.node if node.output}
        self._fresh = Namer(model.graph)
        self._made: dict[str, str] = {}

    def add(self, stem: str, array: Array) -> str:
        add_constants(self.model, [numpy_helper.from_array(array, name := self._fresh(stem))])
        return name

    def shift(self, node: onnx.NodeProto, index: int) -> None:
        if (name := node.input[index]) not in self._made:
            self._made[name] = self.add(f"{name}_uint8", shifted(self._constants[name]))
        node.input[index] = self._made[name]

    def finish(self) -> onnx.ModelProto:
        remove_unread(self.model, self._made)
        return self.model


def with_unsigned_activations(network: Network) -> onnx.ModelProto:
    """A tap would keep ONNX Runtime from making this change itself, and so from fusing."""
    editor, moved = _Editor(network, network.with_its_data()), moved_to_unsigned(network)
    for node in (editor.nodes[name] for pair in moved.values() for name in pair):
        editor.shift(node, _ZERO_POINT)
        for attribute in node.attribute:
            if attribute.name == "output_dtype" and node.op_type == QUANTIZER:
                attribute.i = onnx.TensorProto.UINT8
    for info in editor.model.graph.value_info:
        if info.name in moved:
            info.type.tensor_type.elem_type = onnx.TensorProto.UINT8
    return editor.finish()


def _weights_of(piece: Piece, network: Network) -> tuple[str, int, int] | None:
    """The output of the node that reads them, and the places of the codes and their zero point."""
    if piece.step is None or _WEIGHTS not in piece.step.unit.middle.sources:
        return None
    if dequantizer := piece.step.unit.dequantizers.get(_WEIGHTS):
        inputs, found = dequantizer.inputs, (dequantizer.outputs[0], 0, _ZERO_POINT)
    else:
        formals = list(SPELLINGS[full_name(piece.node)][1].inputs)
        places = formals.index(_WEIGHTS), formals.index(parameter_names(_WEIGHTS)[1])
        inputs, found = list(piece.node.input), (piece.node.output[0], *places)
        data_zero = "".join(inputs[formals.index(parameter_names(formals[0])[1]) :][:1])
        if network.constants.get(data_zero, np.zeros(0)).dtype == np.int8:
            return None  # No runtime has a kernel for int8 data with uint8 weights.
    codes, zero = inputs[found[1]], "".join(inputs[found[2] : found[2] + 1])
    is_constant = all(name in network.constants for name in (codes, zero) if name)
    return found if is_constant and network.constants[codes].dtype == np.int8 else None


def with_unsigned_weights(
    network: Network, pieces: Collection[Piece]
) -> tuple[onnx.ModelProto, list[Piece]]:
    """x86 has no instruction that saturates on those. Also returns the pieces that changed."""
    editor, changed, done = _Editor(network, copy.deepcopy(network.model)), [], set()
    for piece in pieces:
        if (found := _weights_of(piece, network)) is None:
            continue
        changed.append(piece)
        if found in done:
            continue
        done.add(found)
        node, codes, zero = editor.nodes[found[0]], found[1], found[2]
        node.input.extend([""] * (zero + 1 - len(node.input)))
        if node.input[zero]:
            editor.shift(node, zero)
        else:
            shape = network.constants[node.input[1]].shape if node.op_type == DEQUANTIZER else ()
            node.input[zero] = editor.add("zero_point_uint8", np.full(shape, 128, np.uint8))
        editor.shift(node, codes)
    return editor.finish(), changed
