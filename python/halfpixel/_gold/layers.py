"""The quantized layers of a real model, each as an operation on zeros."""

from collections.abc import Iterator, Mapping

import numpy as np
import onnx

from halfpixel._model.inference import Tensor
from halfpixel._onnx.graph import reason_of
from halfpixel._onnx.nodes import Node
from halfpixel._onnx.steps import Step, Wiring
from halfpixel._onnx.tensors import Array
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

_MIDDLE_CODE = 128  # It stands in for a zero point that the data decides.


def _computes(step: Step) -> bool:
    """Not a layer that only moves codes."""
    schema = SCHEMAS[step.unit.middle.operator]
    if not schema.is_layer or not schema.unit_of:
        return schema.is_layer
    does_more = schema.name in ("Relu", "Clip", "MaxPool", "Concat")
    return bool(step.unit.dequantizers) and (does_more or not schema.takes_codes)


def layers_of(
    model: onnx.ModelProto, tensors: Mapping[str, Tensor]
) -> Iterator[tuple[Node, Operation | str]]:
    """For each, its operator's node, and its operation or why there is none."""
    wiring = Wiring.of_model(model)
    ours = {name for node in wiring.nodes for name in node.outputs}
    others = (node for node in model.graph.node if ours.isdisjoint(node.output))
    wanted = {name for node in others for name in node.input}
    made: dict[str, Array] = {}  # ONNX's inference does not know the shapes after every layer.
    dynamic = (node for node in model.graph.node if node.op_type == "DynamicQuantizeLinear")
    dynamic_zero_points = {node.output[-1] for node in dynamic}

    def value(name: str, step: Step) -> Array:
        tensor = tensors.get(name, Tensor())
        if tensor.value:
            return tensor.known(name)
        if name in dynamic_zero_points:
            return np.array(_MIDDLE_CODE, np.uint8)
        if name not in {
            *step.sources.values(),
            *(it.inputs[0] for it in step.unit.dequantizers.values()),
        }:
            raise ValueError(f"its {name} is not known until the model runs")
        if name not in made and tensor.shape is None:
            raise ValueError("its input's shape is not known")
        return made[name] if name in made else tensor.zeros()

    for step in wiring.steps_for(wanted | {info.name for info in model.graph.output}, None):
        middle = step.unit.middle
        try:
            operation = step.operation({it: value(it, step) for it in step.reads})
            dtype, shape = operation.output()
            made[step.outputs[0]] = np.broadcast_to(np.zeros((), dtype), shape)
            result: Operation | str = operation
        except (TypeError, ValueError) as error:
            result = reason_of(error)
        if _computes(step):
            yield middle, result
