"""Makes small models: of some nodes, or of an operation."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._onnx.schemas import find_schema
from halfpixel._onnx.tensors import Array, element_type
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER, parameter_names
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS, Spelling

# The first with initializers that are no graph inputs.
OLDEST_IR_VERSION = 4
# Where nothing asks for another, as for the Constant nodes beside a node of another domain.
PLAIN_OPSET = 13
# These attributes of a unit belong to the nodes around its operator.
_OF_THE_UNIT = re.compile(r"activation_m(in|ax)|[xwb][0-9]*_(axis|block_size|output_dtype)")


def model_of_nodes(
    nodes: Sequence[onnx.NodeProto],
    opsets: Mapping[str, int],
    inputs: Sequence[onnx.ValueInfoProto],
    outputs: Sequence[onnx.ValueInfoProto],
    constants: Sequence[onnx.TensorProto] = (),
    name: str = "node",
    ir_version: int = 0,
) -> onnx.ModelProto:
    """It has the oldest IR version that it can, from `ir_version` on, so most runtimes load it."""
    imports = [helper.make_opsetid(*each) for each in {"": PLAIN_OPSET, **opsets}.items()]
    needed = helper.find_min_ir_version_for(imports[:1], ignore_unknown=True)
    return helper.make_model(
        helper.make_graph(nodes, name, inputs, outputs, constants),
        opset_imports=imports,
        ir_version=max(ir_version, needed, OLDEST_IR_VERSION),
        producer_name="halfpixel",
    )


def _spelling(operation: Operation) -> Spelling:
    """The first that is as old as its opset. Those of ONNX's own have no opset 1."""
    names = operation.schema.unit_of or [operation.operator]
    spellings = (each for name in names for each in SCHEMAS[name].spellings)
    return next(each for each in spellings if each.versions[0] <= operation.opset)


def _main_node(
    operation: Operation, sources: Mapping[str, str], outputs: Sequence[str]
) -> onnx.NodeProto:
    """`sources` has the tensor for each input that is not the operand of its own name."""
    spelling = _spelling(operation)
    names = spelling.names_of_inputs(len(operation.operands) + len(spelling.inputs))
    names = names or [formal.name for formal in find_schema(spelling, operation.opset).inputs]
    inputs = [sources.get(name, name) if name in operation.operands else "" for name in names]
    while not inputs[-1]:
        inputs.pop()
    own = {key: it for key, it in operation.attributes.items() if not _OF_THE_UNIT.fullmatch(key)}
    return helper.make_node(
        spelling.op_type, inputs, outputs, domain=spelling.domain or None, **own
    )


def _activation(operation: Operation) -> tuple[str, dict[str, Array]]:
    """The operator that clamps a unit's result, if one does, and its bounds."""
    names = ("activation_min", "activation_max")
    absent = (-math.inf, math.inf)
    ends = tuple(map(operation.attributes.get, names, absent))
    if ends in (absent, (0, math.inf)):
        return "" if ends == absent else "Relu", {}
    code = operation.attributes.get("x_output_dtype")
    reals = helper.tensor_dtype_to_np_dtype(code) if code else operation.operands["x_scale"].dtype
    return "Clip", {name: np.array(end, reals) for name, end in zip(names, ends, strict=True)}


def _nodes(operation: Operation, outputs: Sequence[str]) -> list[onnx.NodeProto]:
    if not operation.schema.unit_of:
        return [_main_node(operation, {}, outputs)]

    def parameters(tensor: str) -> list[str]:
        return [name for name in parameter_names(tensor) if name in operation.operands]

    quantized = filter(parameters, operation.operands)
    reals = {name: f"real_{name}" if index else "real" for index, name in enumerate(quantized)}
    nodes = []
    for name, real in reals.items():
        axis = operation.attributes.get(f"{name.lower()}_axis")
        own = {"axis": axis, "output_dtype": operation.attributes.get("x_output_dtype")}
        nodes.append(helper.make_node(DEQUANTIZER, [name, *parameters(name)], [real], **own))
    result = "result" if operation.schema.is_layer else "resized"
    nodes.append(_main_node(operation, reals, [result]))
    activation, bounds = _activation(operation)
    if activation:
        nodes.append(helper.make_node(activation, [result, *bounds], [result := "clamped"]))
    if parameters("y"):
        nodes.append(helper.make_node(QUANTIZER, [result, *parameters("y")], outputs))
    nodes[-1].output[:] = outputs
    return nodes


def _declarations(
    arrays: Mapping[str, Array], with_lengths: bool = True
) -> list[onnx.ValueInfoProto]:
    return [
        helper.make_tensor_value_info(
            name, element_type(array), array.shape if with_lengths else [None] * array.ndim
        )
        for name, array in arrays.items()
    ]


def _constant_nodes(tensors: Iterable[onnx.TensorProto]) -> list[onnx.NodeProto]:
    return [helper.make_node("Constant", [], [each.name], value=each) for each in tensors]


def model_of(
    operation: Operation, name: str, outputs: Mapping[str, Array], declares_lengths: bool
) -> tuple[onnx.ModelProto, dict[str, Array]]:
    """The model, and its inputs."""
    # An empty operand only stands for an absent one, which runtimes need to know as they load.
    inputs = {
        key: array
        for key, array in operation.operands.items()
        if operation.schema.role_of(key) == "data" or (operation.delivery == "input" and array.size)
    }
    constants = [
        numpy_helper.from_array(array, key)
        for key, array in {**operation.operands, **_activation(operation)[1]}.items()
        if key not in inputs
    ]
    nodes = _nodes(operation, list(outputs))
    if operation.delivery == "constant":
        nodes, constants = _constant_nodes(constants) + nodes, []
    opsets = {_spelling(operation).domain: operation.opset}
    declared = _declarations(inputs), _declarations(outputs, declares_lengths)
    return model_of_nodes(nodes, opsets, *declared, constants, name), inputs
