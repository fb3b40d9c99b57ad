"""A call as an ONNX model whose one input is X."""

from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, helper, numpy_helper

from peers.calls import Array, Call

_RESIZE_INPUTS = {"roi": np.float32, "scales": np.float32, "sizes": np.int64}
_OPERATORS = {"quantize_linear": "QuantizeLinear", "dequantize_linear": "DequantizeLinear"}


def _code(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _resize_nodes(options: dict[str, Any], constants: dict[str, Array]) -> list[NodeProto]:
    for name, dtype in _RESIZE_INPUTS.items():
        if name in options:
            constants[name] = np.array(options.pop(name), dtype)
    inputs = [name if name in constants else "" for name in _RESIZE_INPUTS]
    while not inputs[-1]:
        inputs.pop()
    if "x_scale" not in options:
        return [helper.make_node("Resize", ["X", *inputs], ["Y"], **options)]
    before, after = ["x_scale", "x_zero_point"], ["y_scale", "y_zero_point"]
    constants |= {name: np.asarray(options.pop(name)) for name in before + after}
    return [
        helper.make_node("DequantizeLinear", ["X", *before], ["real"]),
        helper.make_node("Resize", ["real", *inputs], ["resized"], **options),
        helper.make_node("QuantizeLinear", ["resized", *after], ["Y"]),
    ]


def model_of(call: Call) -> ModelProto:
    options = dict(call.options)
    constants: dict[str, Array] = {}
    if call.operator == "resize":
        opset, nodes = 19, _resize_nodes(options, constants)
    elif call.operator == "dynamic_quantize_linear":
        opset, nodes = 19, [helper.make_node("DynamicQuantizeLinear", ["X"], ["Y", "S", "Z"])]
    else:
        for name in ("scale", "zero_point"):
            if name in options:
                constants[name] = np.asarray(options.pop(name))
        for name in options.keys() & {"output_dtype", "precision"}:
            options[name] = _code(options[name])
        node = helper.make_node(_OPERATORS[call.operator], ["X", *constants], ["Y"], **options)
        opset, nodes = 25, [node]

    # The shapes stay undeclared, so that each runtime works out its own.
    outputs = [
        helper.make_tensor_value_info(name, _code(answer.dtype), [None] * answer.ndim)
        for name, answer in zip(nodes[-1].output, call.evaluate(), strict=True)
    ]
    graph = helper.make_graph(
        nodes,
        call.operator,
        [helper.make_tensor_value_info("X", _code(call.x.dtype), call.x.shape)],
        outputs,
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", opset)])


def packed(array: Array) -> Array:
    """The bytes of a tensor as ONNX stores them, which is how the runtimes do."""
    return np.frombuffer(numpy_helper.from_array(array).raw_data, np.uint8).copy()


def unpacked(data: bytes, code: int, shape: list[int]) -> Array:
    return numpy_helper.to_array(helper.make_tensor("", code, shape, data, raw=True))
