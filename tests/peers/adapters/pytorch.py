"""PyTorch's interpolate() on plain and quantized tensors, and its quantization functions."""

import warnings
from typing import Any

import numpy as np
import torch

from peers.calls import Array, Call, Outputs, Unsupported

# With one thread, three channels take another bilinear kernel.
torch.set_num_threads(2)

_QUANTIZED = {"uint8": torch.quint8, "int8": torch.qint8, "int32": torch.qint32}
_LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}


def _quantized(codes: Any, scale: Any, zero_point: Any, axis: int = 1) -> Any:
    if np.size(scale) == 1:
        return torch._make_per_tensor_quantized_tensor(codes, scale.item(), zero_point.item())
    return torch._make_per_channel_quantized_tensor(codes, *_channels(scale, zero_point), axis)


def _channels(scale: Array, zero_point: Array) -> tuple[Any, Any]:
    return torch.from_numpy(scale).double(), torch.from_numpy(zero_point).long()


def _interpolate(call: Call, x: Any, spatial: list[int]) -> Any:
    smooth = "bicubic" if call.mode == "cubic" else _LINEAR[len(spatial)]
    mode, align_corners = call.choose(
        {
            ("nearest", "asymmetric", "floor"): ("nearest", None),
            ("nearest", "half_pixel", "round_prefer_ceil"): ("nearest-exact", None),
            (call.mode, "half_pixel"): (smooth, False),
            (call.mode, "pytorch_half_pixel"): (smooth, False),
            (call.mode, "align_corners"): (smooth, True),
        }
    )
    return torch.nn.functional.interpolate(
        x,
        size=call.along("sizes", spatial) if "sizes" in call.options else None,
        scale_factor=call.along("scales", spatial) if "scales" in call.options else None,
        mode=mode,
        align_corners=align_corners,
        antialias=bool(call.options.get("antialias")),
    )


def _resize(call: Call) -> Outputs:
    spatial = call.axes if "axes" in call.options else call.axes[2:]
    order = [axis for axis in range(call.x.ndim) if axis not in spatial] + spatial
    x = torch.from_numpy(call.x).permute(order)
    missing = len(spatial) + 2 - x.ndim
    x = x[(None,) * missing]
    if "x_scale" in call.options:
        x = _quantized(x, call.options["x_scale"], call.options["x_zero_point"])
    y = _interpolate(call, x, spatial)
    y = y.int_repr() if y.is_quantized else y
    return (y[(0,) * missing].numpy().transpose(np.argsort(order)),)


def _quantize(call: Call) -> Outputs:
    x, scale, zero_point = torch.from_numpy(call.x), *_parameters(call)
    dtype = _QUANTIZED[zero_point.dtype.name]
    if scale.size == 1:
        y = torch.quantize_per_tensor(x, scale.item(), zero_point.item(), dtype)
    else:
        y = torch.quantize_per_channel(x, *_channels(scale, zero_point), _axis(call), dtype)
    return (y.int_repr().numpy(),)


def _dequantize(call: Call) -> Outputs:
    x = _quantized(torch.from_numpy(call.x), *_parameters(call), _axis(call))
    return (x.dequantize().numpy(),)


def _parameters(call: Call) -> tuple[Array, Array]:
    scale = np.asarray(call.options["scale"])
    dtype = np.uint8 if call.operator == "quantize_linear" else call.x.dtype
    return scale, np.asarray(call.options.get("zero_point", np.zeros(scale.shape, dtype)))


def _axis(call: Call) -> int:
    return int(call.options.get("axis", 1)) % call.x.ndim


_OPERATORS = {"resize": _resize, "quantize_linear": _quantize, "dequantize_linear": _dequantize}


def run(call: Call) -> Outputs:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*quantize_per_tensor.* deprecated")
            return _OPERATORS[call.operator](call)
    except (NotImplementedError, RuntimeError, ValueError) as error:
        raise Unsupported(str(error)) from error
