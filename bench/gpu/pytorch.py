"""PyTorch's CUDA kernels, in each layout and working type that might be its fastest."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from bench.gpu import device
from bench.peers import Offers
from bench.peers.pytorch import operator_of
from bench.quantization.rows import QuantizeRow
from bench.rows import ResizeRow
from bench.timing import Call


def _resize(row: ResizeRow, type_name: str, channels_last: bool, x: Any) -> Call:
    operator, arguments = operator_of(row)
    y = x.new_empty(len(x), *row.shape(row.target))
    source, target = (each.movedim(-1, 1) if row.channels_last else each for each in (x, y))
    if (type_name, channels_last) == (row.type_name, row.channels_last):
        inner, outer = source, target
    else:
        last = torch.channels_last if x.ndim == 4 else torch.channels_last_3d
        layout = last if channels_last else torch.contiguous_format
        inner, outer = (
            torch.empty_like(each, dtype=getattr(torch, type_name), memory_format=layout)
            for each in (source, target)
        )
    overshoots = row.mode == "cubic" and row.type_name == "uint8" != type_name

    def call() -> Any:
        operator(inner.copy_(source), *arguments, out=outer)  # A copy onto itself does nothing.
        target.copy_(outer.clamp_(0, 255) if overshoots else outer)
        return y

    return call


def resizes(row: ResizeRow) -> Offers:
    types = ["uint8", "float16", "float32"]
    return {
        f"{name}, {'channels last' if last else 'planar'}": partial(
            device.form, partial(_resize, row, name, last)
        )
        for name in types[types.index(row.type_name) :]
        for last in (False, True)
    }


def _operator(row: QuantizeRow, x: Any) -> Call:
    if row.granularity != "tensor":
        each = device.upload(row.scale), device.upload(row.zero_point).long()
        return partial(
            torch.quantize_per_channel, x, *each, row.attributes["axis"] + 1, torch.qint8
        )
    pair = float(row.scale), int(row.zero_point)
    if row.operation == "dequantize":
        return partial(torch.dequantize, torch._make_per_tensor_quantized_tensor(x, *pair))
    return lambda: torch.quantize_per_tensor(x.float(), *pair, torch.qint8)


def _arithmetic(row: QuantizeRow, x: Any) -> Call:
    shape = (-1, 1) if row.granularity == "first axis" else (-1,)
    scale = device.upload(row.scale).view(shape)
    zero_point = device.upload(row.zero_point.astype(row.scale.dtype)).view(shape)
    y = torch.empty_like(x, dtype=getattr(torch, row.target_name))
    if row.operation == "dequantize":
        return lambda: (y.copy_(x) if row.symmetric else y.copy_(x).sub_(zero_point)).mul_(scale)
    quotient = torch.empty_like(x)

    def quantize() -> Any:
        torch.div(x, scale, out=quotient)
        if not row.is_float8:
            quotient.round_().add_(zero_point)
        return y.copy_(quotient.clamp_(*row.limits))

    return quantize


def quantizers(row: QuantizeRow) -> Offers:
    routes: dict[str, Callable[[QuantizeRow, Any], Call]] = {"arithmetic": _arithmetic}
    if not row.is_float8:
        routes["operator"] = _operator
    return {name: partial(device.form, partial(route, row)) for name, route in routes.items()}
