"""An operation as a small ONNX model, and the operation that a model ends in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._onnx.judging import Run
from halfpixel._onnx.schemas import MICROSOFT, OPENVINO
from halfpixel._onnx.tensors import Array, element_type

QUANTIZED_RESIZE = "QuantizedResize"

_RESIZE_OPERANDS = ("X", "roi", "scales", "sizes")
X_SIDE = ("x_scale", "x_zero_point")
Y_SIDE = ("y_scale", "y_zero_point")
# The first with initializers that are no graph inputs.
OLDEST_IR_VERSION = 4
# Where nothing asks for another, as for the Constant nodes beside a node of another domain.
PLAIN_OPSET = 13


@dataclass(frozen=True, eq=False)
class Operation:
    """One node, or DequantizeLinear, Resize and QuantizeLinear as one unit, with its inputs."""

    operator: str
    opset: int
    attributes: Mapping[str, Any]  # Only those that the node states.
    operands: Mapping[str, Array]  # By their names in ONNX's schemas, with the data first.
    delivery: str  # How the other operands arrive: "initializer", "constant" or "input".

    @property
    def data(self) -> Array:
        return next(iter(self.operands.values()))


def _other_domain(operation: Operation) -> str | None:
    if operation.operator == "FakeQuantize":
        return OPENVINO
    return MICROSOFT if operation.opset == 1 else None  # ONNX's own have no opset 1.


def _resize_node(operation: Operation, source: str, target: str) -> onnx.NodeProto:
    names = ["scales"] if operation.opset < 11 else _RESIZE_OPERANDS[1:]
    inputs = [source, *(name if name in operation.operands else "" for name in names)]
    while not inputs[-1]:
        inputs.pop()
    op_type = "Upsample" if operation.operator == "Upsample" else "Resize"
    return helper.make_node(op_type, inputs, [target], **operation.attributes)


def _nodes(operation: Operation, outputs: list[str]) -> list[onnx.NodeProto]:
    if operation.operator in ("Resize", "Upsample"):
        return [_resize_node(operation, "X", outputs[0])]
    if operation.operator != QUANTIZED_RESIZE:
        domain = _other_domain(operation)
        inputs = list(operation.operands)
        return [
            helper.make_node(
                operation.operator, inputs, outputs, domain=domain, **operation.attributes
            )
        ]
    x, y = ([name for name in side if name in operation.operands] for side in (X_SIDE, Y_SIDE))
    return [
        *([helper.make_node("DequantizeLinear", ["X", *x], ["real"])] if x else []),
        _resize_node(operation, "real" if x else "X", "resized"),
        helper.make_node("QuantizeLinear", ["resized", *y], outputs),
    ]


def _declaration(name: str, array: Array, with_lengths: bool = True) -> onnx.ValueInfoProto:
    shape = array.shape if with_lengths else [None] * array.ndim
    return helper.make_tensor_value_info(name, element_type(array), shape)


def model_of(
    operation: Operation, name: str, outputs: Mapping[str, Array], declares_lengths: bool
) -> tuple[onnx.ModelProto, dict[str, Array]]:
    """The model, and its inputs. It has the oldest IR version that it can, so most load it."""
    given = list(operation.operands.items())
    # An empty operand only stands for an absent one, which runtimes need to know as they load.
    inputs = dict(
        given[:1] + [item for item in given[1:] if operation.delivery == "input" and item[1].size]
    )
    fixed = [numpy_helper.from_array(array, key) for key, array in given if key not in inputs]
    as_nodes = operation.delivery == "constant"
    constants = [helper.make_node("Constant", [], [each.name], value=each) for each in fixed]
    graph = helper.make_graph(
        constants * as_nodes + _nodes(operation, list(outputs)),
        name,
        [_declaration(key, array) for key, array in inputs.items()],
        [_declaration(key, array, declares_lengths) for key, array in outputs.items()],
        [] if as_nodes else fixed,
    )
    domain = _other_domain(operation)
    standard = helper.make_opsetid("", PLAIN_OPSET if domain else operation.opset)
    model = helper.make_model(
        graph,
        opset_imports=[standard, helper.make_opsetid(domain, 1)] if domain else [standard],
        ir_version=max(helper.find_min_ir_version_for([standard]), OLDEST_IR_VERSION),
        producer_name="halfpixel",
    )
    return model, inputs


def operation_of(run: Run, output: str) -> Operation:
    """That which gives a tensor, with the answers of earlier nodes as its operands."""
    nodes, _ = run.unit(output)
    main = next((node for node in nodes if node.op_type == "Resize"), nodes[0])
    operands = main.operands(run.values)
    for node in nodes:
        if node is not main:
            operands |= list(node.operands(run.values).items())[1:]
    operands[next(iter(operands))] = run.values[nodes[0].inputs[0]]
    if len(nodes) > 1:  # A unit's zero point stands for its output_dtype too.
        operands.setdefault("y_zero_point", np.zeros((), run.values[output].dtype))

    parameters = {name for node in nodes for name in node.inputs[1:]}
    delivery = "initializer"
    if parameters & set(run.graph.required_names):
        delivery = "input"
    elif parameters & {name for node in run.graph.nodes for name in node.outputs}:
        delivery = "constant"
    return Operation(
        main.op_type if len(nodes) == 1 else QUANTIZED_RESIZE,
        main.opset,
        dict(main.attributes),
        {name: np.asarray(array) for name, array in operands.items()},
        delivery,
    )
