"""OpenVINO, in f32 with shared tensors: what it makes of the ONNX node, and its own operators."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import openvino as ov
from openvino import opset13 as ops

from bench.peers import Offers
from bench.peers.open_vino import core, new_request, timed_call
from bench.quantization.peers import onnx_model
from bench.quantization.rows import LEVELS, QuantizeRow
from bench.rows import Array
from bench.timing import Call, Form

_TYPES = {
    "float32": ov.Type.f32,
    "float16": ov.Type.f16,
    "int8": ov.Type.i8,
    "uint8": ov.Type.u8,
    "int4": ov.Type.i4,
    "float8_e4m3fn": ov.Type.f8e4m3,
}


def _from_onnx(row: QuantizeRow, with_zero_point: bool) -> Any:
    return core.read_model(onnx_model.model(row, with_zero_point).SerializeToString())


def _native_fake_quantize(row: QuantizeRow) -> Any:
    x = ops.parameter(row.shape, ov.Type.f32)
    return ov.Model([ops.fake_quantize(x, *row.parameters, LEVELS)], [x])


def _arithmetic(row: QuantizeRow) -> Any:
    """Elementwise operators, which it fuses into one kernel."""
    blocked = row.granularity == "blocks"
    scale, zero_point = (
        row.spread(each) if blocked else np.atleast_1d(row.spread(each))[..., 0]
        for each in (row.scale, row.zero_point)
    )
    x = ops.parameter(row.blocked_shape if blocked else row.shape, _TYPES[row.source_name])
    node = ops.convert(x, ov.Type.f32)
    if row.operation == "dequantize":
        node = ops.multiply(node if row.symmetric else ops.subtract(node, zero_point), scale)
    else:
        node = ops.divide(node, scale)
        if not row.is_float8:
            node = ops.round(node, "half_to_even")
        node = ops.clamp(node if row.symmetric else ops.add(node, zero_point), *row.limits)
    return ov.Model([ops.convert(node, _TYPES[row.target_name])], [x])


def _form(row: QuantizeRow, threads: int, build: Callable[[], Any]) -> Form:
    model = build()
    request, y = new_request(model, threads), onnx_model.new_output(row)
    shape = model.input().shape
    request.set_output_tensor(ov.Tensor(y, shape, _TYPES[row.target_name]))

    def load(x: Array) -> Call:
        return timed_call(request, ov.Tensor(onnx_model.packed(x), shape, _TYPES[row.source_name]))

    return Form(load, lambda _: onnx_model.unpacked(row, y))


def forms(row: QuantizeRow, threads: int) -> Offers:
    builders = {
        f"from ONNX{name}": partial(_from_onnx, row, choice)
        for name, choice in onnx_model.zero_point_choices(row).items()
    }
    if row.operation == "fake":
        builders["FakeQuantize"] = partial(_native_fake_quantize, row)
    elif row.operation != "dynamic":
        builders["arithmetic"] = partial(_arithmetic, row)
    return {name: partial(_form, row, threads, build) for name, build in builders.items()}
