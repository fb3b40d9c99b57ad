"""PyTorch: its quantized tensors, and arithmetic in place, which is how it reaches float8 and int4.

The operators of quantized tensors allocate their results: their out= forms do too, and then copy.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from bench.peers import Offers
from bench.quantization.rows import QuantizeRow
from bench.rows import Array
from bench.timing import Call, Form

warnings.filterwarnings("ignore", "torch.quantize_per_tensor.* deprecated")


def _tensor(array: Array) -> Any:
    """int4 is held in int8."""
    if array.dtype.name == "float8_e4m3fn":
        return torch.from_numpy(array.view(np.uint8)).view(torch.float8_e4m3fn)
    return torch.from_numpy(array.astype(np.int8) if array.dtype.name == "int4" else array)


def _array(row: QuantizeRow, tensor: Any) -> Array:
    plain = tensor.int_repr() if tensor.is_quantized else tensor
    if plain.dtype == torch.float8_e4m3fn:
        plain = plain.view(torch.uint8).numpy().view(row.target)
    return np.asarray(plain).astype(row.target, copy=False).reshape(row.shape)


def _operator(row: QuantizeRow) -> Callable[[Any], Call]:
    if row.operation == "dynamic":
        return lambda x: partial(torch.quantize_per_tensor_dynamic, x, torch.quint8, False)
    if row.granularity != "tensor":
        each = _tensor(row.scale).double(), _tensor(row.zero_point).long(), row.attributes["axis"]
        return lambda x: partial(torch.quantize_per_channel, x, *each, torch.qint8)
    pair = float(row.scale), int(row.zero_point)
    if row.operation == "fake":
        return lambda x: partial(torch.fake_quantize_per_tensor_affine, x, *pair, *row.limits)
    if row.operation == "dequantize":
        return lambda x: torch._make_per_tensor_quantized_tensor(x, *pair).dequantize
    if row.source == np.float16:
        wide = torch.empty(row.shape)
        return lambda x: lambda: torch.quantize_per_tensor(wide.copy_(x), *pair, torch.qint8)
    return lambda x: partial(torch.quantize_per_tensor, x, *pair, torch.qint8)


def _arithmetic(row: QuantizeRow) -> Callable[[Any], Call]:
    scale, zero_point = (_tensor(row.spread(each)) for each in (row.scale, row.zero_point))
    y = _tensor(row.new_output()).view(row.blocked_shape)
    quotient = torch.empty(row.blocked_shape, dtype=_tensor(row.scale).dtype)

    def dequantize(x: Any) -> Any:
        y.copy_(x)
        return (y if row.symmetric else y.sub_(zero_point)).mul_(scale)

    def quantize(x: Any) -> Any:
        torch.div(x, scale, out=quotient)
        if not row.is_float8:
            quotient.round_()
        if not row.symmetric:
            quotient.add_(zero_point)
        return y.copy_(quotient.clamp_(*row.limits))

    function = dequantize if row.operation == "dequantize" else quantize
    return lambda x: partial(function, x.view(row.blocked_shape))


def _form(row: QuantizeRow, route: Callable[[QuantizeRow], Callable[[Any], Call]]) -> Form:
    load = route(row)
    return Form(lambda x: load(_tensor(x)), partial(_array, row))


def forms(row: QuantizeRow, threads: int) -> Offers:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    offers = {}
    if row.quantized in (np.int8, np.uint8):
        offers["operator"] = partial(_form, row, _operator)
    if row.operation in ("quantize", "dequantize"):
        offers["arithmetic"] = partial(_form, row, _arithmetic)
    return offers
