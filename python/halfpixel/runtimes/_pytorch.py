"""PyTorch's interpolate() on plain and quantized tensors, and its quantization functions."""

from typing import Any

import numpy as np

from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array
from halfpixel.runtimes._adapter import Driver
from halfpixel.runtimes._codes import is_foreign
from halfpixel.runtimes._library import LibraryRuntime, Linear, Resize, along, require

_LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
_QUANTIZED = ("uint8", "int8", "int32")


def import_torch() -> Any:
    """With one thread, three channels take another bilinear kernel than most users get."""
    import torch

    torch.set_num_threads(2)
    return torch


def quantized(codes: Any, scale: Any, zero_point: Any, axis: int | None = None) -> Any:
    torch = import_torch()
    if axis is None:
        return torch._make_per_tensor_quantized_tensor(codes, float(scale), int(zero_point))
    parameters = torch.tensor(scale).double(), torch.tensor(zero_point).long()
    return torch._make_per_channel_quantized_tensor(codes, *parameters, axis)


def interpolate(
    x: Array, order: list[int], rank: int, quantization: Any = None, **options: Any
) -> Any:
    """`order` puts the resized axes last. A field in the array's type stands for bfloat16."""
    torch = import_torch()
    if x.dtype.names:
        tensor = torch.from_numpy(x.view(np.int16)).view(torch.bfloat16)
    else:
        tensor = torch.from_numpy(x)
    tensor = tensor.permute(order)[(None,) * (rank - x.ndim)]
    if quantization:
        y = torch.nn.functional.interpolate(quantized(tensor, *quantization), **options).int_repr()
    else:
        y = torch.nn.functional.interpolate(tensor, **options)
    y = y.view(torch.int16).numpy().view(x.dtype) if x.dtype.names else y.numpy()
    return y[(0,) * (rank - x.ndim)].transpose(np.argsort(order))


def quantize(x: Array, scale: Array, zero_point: Array, axis: int | None, dtype: str) -> Any:
    torch = import_torch()
    tensor, kind = torch.from_numpy(x), getattr(torch, dtype)
    if axis is None:
        y = torch.quantize_per_tensor(tensor, float(scale), int(zero_point), kind)
    else:
        parameters = torch.tensor(scale).double(), torch.tensor(zero_point).long()
        y = torch.quantize_per_channel(tensor, *parameters, axis, kind)
    return y.int_repr().numpy()


def dequantize(x: Array, scale: Array, zero_point: Array, axis: int | None) -> Any:
    return quantized(import_torch().from_numpy(x), scale, zero_point, axis).dequantize().numpy()


class PyTorch(LibraryRuntime):
    package = "torch"

    def __init__(self) -> None:
        torch = import_torch()
        self.version = str(torch.__version__)
        self.settings = {"cpu": torch.backends.cpu.get_cpu_capability()}

    def resize(self, resize: Resize) -> Driver:
        dtype = resize.x.dtype
        require(dtype.name == "bfloat16" or not is_foreign(dtype), f"interpolate on {dtype}")
        count = 2 if resize.mode == "cubic" or resize.antialias else 0
        spatial = resize.spatial_axes([count] if count else _LINEAR)
        count = count or len(spatial)
        mode, align_corners = resize.choose(
            {
                ("nearest", "asymmetric", "floor"): ("nearest", None),
                ("nearest", "half_pixel", "round_prefer_ceil"): ("nearest-exact", None),
                ("linear", "half_pixel"): (_LINEAR[count], False),
                ("linear", "align_corners"): (_LINEAR[count], True),
                ("cubic", "half_pixel"): ("bicubic", False),
                ("cubic", "align_corners"): ("bicubic", True),
            }
        )
        resize.require_filter(-0.5 if resize.antialias else -0.75, resize.antialias)
        options: dict[str, Any] = {"order": resize.order(spatial), "rank": count + 2}
        if resize.quantization:
            options["quantization"] = resize.quantization
        if resize.has_scales:
            options["scale_factor"] = along([*map(float, resize.scales)], spatial, count, 1.0)
        else:
            options["size"] = along(resize.sizes, spatial, count, 1)
        options |= {"mode": mode, "align_corners": align_corners, "antialias": resize.antialias}
        return Driver(interpolate, options, coded=True)

    def quantize(self, call: Call) -> Driver:
        linear = Linear.of(call, _QUANTIZED)
        return Driver(quantize, linear.options() | {"dtype": f"q{linear.codes}"})

    def dequantize(self, call: Call) -> Driver:
        return Driver(dequantize, Linear.of(call, _QUANTIZED).options())
