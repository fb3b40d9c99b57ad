"""A row as an ONNX model from x to y, and its tensors as ONNX lays them out."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from bench.quantization.rows import QuantizeRow
from bench.rows import Array, aligned_empty


def code(dtype: np.dtype[Any]) -> int:
    return helper.np_dtype_to_tensor_dtype(dtype)


def model(row: QuantizeRow, with_zero_point: bool) -> onnx.ModelProto:
    """ONNX has no FakeQuantize, so that is a pair of nodes."""
    constants = {"scale": row.scale} | ({"zero_point": row.zero_point} if with_zero_point else {})

    def quantize(result: str) -> onnx.NodeProto:
        named: dict[str, Any] = {} if with_zero_point else {"output_dtype": code(row.quantized)}
        return helper.make_node(
            "QuantizeLinear", ["x", *constants], [result], **(row.attributes | named)
        )

    def dequantize(source: str) -> onnx.NodeProto:
        return helper.make_node("DequantizeLinear", [source, *constants], ["y"], **row.attributes)

    nodes = {
        "quantize": [quantize("y")],
        "dynamic": [helper.make_node("DynamicQuantizeLinear", ["x"], ["y", "y_scale", "y_zero"])],
        "dequantize": [dequantize("x")],
        "fake": [quantize("q"), dequantize("q")],
    }[row.operation]
    graph = helper.make_graph(
        nodes,
        row.operation,
        [helper.make_tensor_value_info("x", code(row.source), row.shape)],
        [helper.make_tensor_value_info("y", code(row.target), row.shape)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def zero_point_choices(row: QuantizeRow) -> dict[str, bool]:
    """A runtime may be faster without a zero point of zero, or may need one."""
    optional = row.symmetric and row.operation != "dynamic"
    return {"": True} | ({", no zero point": False} if optional else {})


def new_output(row: QuantizeRow) -> Array:
    return packed(row.new_output())


def packed(array: Array) -> Array:
    """Its bytes. int4 has two elements to each, so a peer moves half as many as halfpixel does."""
    codes = array.reshape(-1).view(np.uint8)
    if array.dtype.name != "int4":
        return codes
    result = aligned_empty((codes.size // 2,), codes.dtype)
    np.bitwise_or(codes[::2], codes[1::2] << 4, out=result)
    return result


def unpacked(row: QuantizeRow, data: Array) -> Array:
    if row.target.name == "int4":
        data = np.stack([data & 0x0F, data >> 4], -1)
    return data.view(row.target).reshape(row.shape)
