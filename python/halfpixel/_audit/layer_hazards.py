"""What a quantized layer's weights alone say of it, and the form of them that is safe."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx

from halfpixel import _native
from halfpixel._audit.drift import Drift
from halfpixel._audit.network.pieces import Network
from halfpixel._audit.network.reference import Reference, Stuck
from halfpixel._audit.network.unsigned import (
    is_moved,
    moved_to_unsigned,
    on_unsigned,
    with_unsigned_weights,
)
from halfpixel._audit.question import Question
from halfpixel._audit.ranges import Shapes
from halfpixel._audit.results import OTHERS, Hazard, Node
from halfpixel._audit.subject import Subject
from halfpixel._audit.tapping import plain_session
from halfpixel._gold.layers import layers_of
from halfpixel._model.inference import Inference
from halfpixel._model.inputs import Inputs, required_inputs
from halfpixel._onnx.tensors import Array, declared_shape
from halfpixel._operation import Operation

_OPEN_LENGTH = 64  # Any will do that survives the usual strides.


def _inputs(graph: onnx.GraphProto, shapes: Shapes) -> Inputs:
    """With made-up lengths where they are open, which the weights' hazards do not depend on."""
    known = Inputs(graph, shapes).tensors
    made_up = {
        name: [
            1 if i == 0 and n < 0 else _OPEN_LENGTH if n < 0 else n for i, n in enumerate(stated)
        ]
        for name, info in required_inputs(graph).items()
        if known[name].shape is None and (stated := declared_shape(info))
    }
    return Inputs(graph, {**made_up, **shapes})


def _hazards(operation: Operation, asked: _native.Question) -> Iterator[Hazard]:
    hazards, _ = _native.hazards(operation.native(), asked)
    for name, axis, attribute, sentence, runtimes in hazards:
        yield Hazard(name, axis, attribute, sentence, runtimes or [OTHERS])


def layer_hazards(network: Network, question: Question, shapes: Shapes) -> dict[int, Hazard]:
    """By the positions of the layers' nodes."""
    model, found = network.model, dict[int, Hazard]()
    tensors = Inference(model, network.folder, _inputs(model.graph, shapes).types).tensors
    pieces = {piece.node.output[0]: piece for piece in network.pieces}
    asked, moved = question.about(model), moved_to_unsigned(network)
    for middle, operation in layers_of(model, tensors):
        if isinstance(operation, str) or (piece := pieces.get(middle.outputs[0])) is None:
            continue
        hazards = list(_hazards(operation, asked))
        if is_moved(piece, moved):
            for each in _hazards(on_unsigned(operation), asked):
                each.runtimes = [it for it in each.runtimes if it.startswith("onnxruntime")]
                hazards.insert(0, each)
        for each in hazards:
            each.runtimes = [
                it for it in each.runtimes if question.fuses_units(it) or not piece.is_unit
            ]
            if each.runtimes:
                found.setdefault(piece.position, each)
    return found


def _noise(graph: onnx.GraphProto, shapes: Shapes) -> dict[str, Array]:
    generator, feeds = np.random.default_rng(0), {}
    for name, tensor in _inputs(graph, shapes).tensors.items():
        zeros = tensor.zeros()
        is_data = zeros.dtype.kind == "f" or zeros.itemsize == 1  # Wider integers are indices.
        scale = 1 if zeros.dtype.kind == "f" else 100
        feeds[name] = (
            (scale * generator.random(zeros.shape)).astype(zeros.dtype) if is_data else zeros
        )
    return feeds


def _loads(model: onnx.ModelProto, folder: Path) -> bool:
    with suppress(ValueError):
        return plain_session(model, folder, is_small=True) is not None
    return False


def without_saturation(
    model: onnx.ModelProto,
    subject: Subject,
    layers: Mapping[str, Node],
    feeds: Mapping[str, Array],
    shapes: Shapes,
) -> onnx.ModelProto:
    """`layers` go by their nodes' outputs. Each is told what became of it."""
    if not layers:
        return model
    network = Network(model, subject.path.parent)
    before = Reference(network)
    pieces = [piece for piece in network.pieces if piece.node.output[0] in layers]
    fixed, changed = with_unsigned_weights(network, pieces)
    reason = "that needs constant int8 weights, and uint8 data in a QLinear operator"
    try:
        feeds = feeds or _noise(model.graph, shapes)
        after = Reference(Network(fixed, network.folder)).outputs(feeds)
        drift = Drift().add(after, before.outputs(feeds), {})
        if any(each.distance.differing for each in drift.outputs.values()):
            fixed, changed, reason = model, [], "uint8 weights would change the model's outputs"
        elif _loads(model, network.folder) and not _loads(fixed, network.folder):
            fixed, changed, reason = model, [], "ONNX Runtime would not load it with uint8 weights"
    except Stuck as stuck:
        fixed, changed, reason = model, [], f"uint8 weights could not be checked, as {stuck}"
    mended = {piece.node.output[0] for piece in changed}
    for name, node in layers.items():
        if name in mended:
            node.rewritten = "uint8 weights, with which the reference run gives the same bits"
        else:
            node.left_alone = reason
    return fixed
