"""What a quantized layer's weights alone say of it, and the form of them that is safe."""

from collections.abc import Mapping

import numpy as np
import onnx

from halfpixel import _native
from halfpixel._audit.drift import Drift
from halfpixel._audit.network.pieces import Network
from halfpixel._audit.network.reference import Reference, Stuck
from halfpixel._audit.network.unsigned import with_unsigned_weights
from halfpixel._audit.question import Question
from halfpixel._audit.ranges import Shapes
from halfpixel._audit.results import OTHERS, Hazard, Node
from halfpixel._audit.subject import Subject
from halfpixel._gold.layers import layers_of
from halfpixel._model.inference import Inference
from halfpixel._model.inputs import Inputs, required_inputs
from halfpixel._onnx.tensors import Array, declared_shape

_OPEN_LENGTH = 64  # Any will do that survives the usual strides.


def _inputs(graph: onnx.GraphProto, shapes: Shapes) -> Inputs:
    """With made-up lengths where they are open, since the weights' hazards do not depend on them."""
    known = Inputs(graph, shapes).tensors
    made_up = {
        name: [
            1 if i == 0 and n < 0 else _OPEN_LENGTH if n < 0 else n for i, n in enumerate(stated)
        ]
        for name, info in required_inputs(graph).items()
        if known[name].shape is None and (stated := declared_shape(info))
    }
    return Inputs(graph, {**made_up, **shapes})


def layer_hazards(subject: Subject, question: Question, shapes: Shapes) -> dict[int, Hazard]:
    """By the positions of the layers' nodes."""
    model, found = subject.model, {}
    tensors = Inference(model, subject.path.parent, _inputs(model.graph, shapes).types).tensors
    positions = {it.output[0]: index for index, it in enumerate(model.graph.node) if it.output}
    asked = question.about(model)
    for middle, operation in layers_of(model, tensors):
        if isinstance(operation, str):
            continue
        for name, axis, attribute, sentence, runtimes in _native.hazards(operation.native(), asked)[
            0
        ]:
            kept = [
                it for it in runtimes if question.fuses_units(it) or not operation.schema.unit_of
            ]
            if kept or not runtimes:
                hazard = Hazard(name, axis, attribute, sentence, kept or [OTHERS])
                found[positions[middle.outputs[0]]] = hazard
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
    reason = "its weights are no int8 constant"
    try:
        feeds = feeds or _noise(model.graph, shapes)
        after = Reference(Network(fixed, network.folder)).outputs(feeds)
        drift = Drift().add(after, before.outputs(feeds), {})
        if any(each.distance.differing for each in drift.outputs.values()):
            fixed, changed, reason = model, [], "uint8 weights would change the model's outputs"
    except Stuck as stuck:
        fixed, changed, reason = model, [], f"uint8 weights could not be checked, as {stuck}"
    mended = {piece.node.output[0] for piece in changed}
    for name, node in layers.items():
        if name in mended:
            node.rewritten = "uint8 weights, with which the reference run gives the same bits"
        else:
            node.left_alone = reason
    return fixed
