"""PyTorch's interpolate() on plain and quantized tensors, and its quantization functions."""

from typing import Any

import numpy as np

from halfpixel._onnx.tensors import Array
from halfpixel._operation import Operation
from halfpixel.runtimes import Unsupported
from halfpixel.runtimes._adapter import Driver, check_setting, gpu_index, require
from halfpixel.runtimes._codes import is_foreign
from halfpixel.runtimes._layers import Layer
from halfpixel.runtimes._library import LibraryRuntime, Linear, Resize, along

_LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
_ENGINES = ("x86", "fbgemm", "qnnpack", "onednn")
_QUANTIZED = ("uint8", "int8", "int32")


def import_torch() -> Any:
    """With one thread, three channels take another bilinear kernel than most users get."""
    import torch

    torch.set_num_threads(2)
    return torch


def per_channel(scale: Array, zero_point: Array, device: Any) -> tuple[Any, Any]:
    torch = import_torch()
    return torch.tensor(scale).double().to(device), torch.tensor(zero_point).long().to(device)


def quantized(codes: Any, scale: Any, zero_point: Any, axis: int | None = None) -> Any:
    torch = import_torch()
    if axis is None:
        return torch._make_per_tensor_quantized_tensor(codes, float(scale), int(zero_point))
    parameters = per_channel(scale, zero_point, codes.device)
    return torch._make_per_channel_quantized_tensor(codes, *parameters, axis)


def interpolate(
    x: Array, order: list[int], rank: int, device: str, quantization: Any = None, **options: Any
) -> Any:
    """`order` puts the resized axes last. A field in the array's type stands for bfloat16."""
    torch = import_torch()
    if x.dtype.names:
        tensor = torch.from_numpy(x.view(np.int16)).view(torch.bfloat16)
    else:
        tensor = torch.from_numpy(x)
    tensor = tensor.to(device).permute(order)[(None,) * (rank - x.ndim)]
    if quantization:
        y = torch.nn.functional.interpolate(quantized(tensor, *quantization), **options).int_repr()
    else:
        y = torch.nn.functional.interpolate(tensor, **options)
    y = y.cpu().view(torch.int16).numpy().view(x.dtype) if x.dtype.names else y.cpu().numpy()
    return y[(0,) * (rank - x.ndim)].transpose(np.argsort(order))


def quantize(
    x: Array, scale: Array, zero_point: Array, axis: int | None, dtype: str, device: str
) -> Any:
    torch = import_torch()
    tensor, kind = torch.from_numpy(x).to(device), getattr(torch, dtype)
    if axis is None:
        y = torch.quantize_per_tensor(tensor, float(scale), int(zero_point), kind)
    else:
        y = torch.quantize_per_channel(tensor, *per_channel(scale, zero_point, device), axis, kind)
    return y.int_repr().cpu().numpy()


def dequantize(x: Array, scale: Array, zero_point: Array, axis: int | None, device: str) -> Any:
    codes = import_torch().from_numpy(x).to(device)
    return quantized(codes, scale, zero_point, axis).dequantize().cpu().numpy()


def run_layer(
    x: Array, kind: str, engine: str, sides: Any, second: Any, window: Any = (), bias: Any = None
) -> Any:
    """`second` is the other input or the weights, with its scale and its zero point."""
    torch = import_torch()
    torch.backends.quantized.engine = engine
    kernels = torch.ops.quantized
    first = quantized(torch.from_numpy(x), *sides[0])
    other = quantized(torch.from_numpy(second[0]), *second[1:])
    if kind == "conv":
        other = kernels.conv2d_prepack(other, torch.from_numpy(bias), *window)
    elif kind == "dense":
        other = kernels.linear_prepack(other, torch.from_numpy(bias))
    kernel = getattr(kernels, {"conv": "conv2d", "dense": "linear"}.get(kind, kind))
    return kernel(first, other, *sides[1]).int_repr().numpy()


def _products(layer: Layer) -> dict[str, Any]:
    scales, settings = layer.weight_scales, layer.settings
    second = (scales, np.zeros(scales.shape), 0) if scales.size > 1 else (scales[0], 0)
    bias = layer.bias().astype(np.float32) * (np.float32(layer.quantization("x")[0]) * scales)
    options = {"second": (np.array(layer.weights()), *second), "bias": bias}
    if layer.kind == "dense":
        return options
    pads = settings["pads"]
    require(pads[:2] == pads[2:], "padding that differs between the two ends")
    window = settings["strides"], pads[:2], settings["dilations"], settings["group"]
    return options | {"window": window}


class PyTorch(LibraryRuntime):
    package = "torch"
    _device = "cpu"
    _engine = "x86"

    def __init__(self, engine: str = "x86") -> None:
        check_setting("engine", engine, _ENGINES)
        torch = import_torch()
        self._engine = engine
        self.version = str(torch.__version__)
        self.settings = {"cpu": torch.backends.cpu.get_cpu_capability()}
        if engine != "x86":
            self.settings["engine"] = engine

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
        return Driver(interpolate, options | {"device": self._device}, coded=True)

    def layer(self, operation: Operation) -> Driver:
        require(self._device == "cpu", "quantized layer on a GPU")
        layer = Layer(operation, np.uint8)
        require(layer.kind not in ("average_pool", "mean"), "translation of a pool")
        require(layer.clamp == (-np.inf, np.inf), "translation of a Relu or a Clip")
        sides = [layer.quantization("x"), layer.quantization("y")]
        options = {"kind": layer.kind, "engine": self._engine, "sides": sides}
        if layer.kind in ("conv", "dense"):
            return Driver(run_layer, options | _products(layer))
        second = np.array(layer.operands["X2"]), *layer.quantization("x2")
        return Driver(run_layer, options | {"second": second})

    def quantize(self, operation: Operation) -> Driver:
        linear = Linear.of(operation, _QUANTIZED)
        options = linear.options() | {"dtype": f"q{linear.codes}", "device": self._device}
        return Driver(quantize, options)

    def dequantize(self, operation: Operation) -> Driver:
        return Driver(
            dequantize, Linear.of(operation, _QUANTIZED).options() | {"device": self._device}
        )


class PyTorchCuda(PyTorch):
    def __init__(self, device: str = "0") -> None:
        index, torch = gpu_index(device), import_torch()
        self.version = str(torch.__version__)
        if index >= (count := torch.cuda.device_count()):
            raise ValueError(f"there is no GPU {index}: PyTorch {self.version} finds {count}")
        self._device = f"cuda:{index}"
        self.settings = {"device": device, "gpu": torch.cuda.get_device_name(index)}

    def run(self, operation: Operation) -> Array:
        """A GPU that is full or has failed refuses every case, which must not pass as a refusal."""
        try:
            return super().run(operation)
        except Unsupported as refusal:
            torch = import_torch()
            if isinstance(refusal.__cause__, torch.cuda.OutOfMemoryError):
                raise MemoryError(str(refusal)) from refusal
            torch.cuda.synchronize(self._device)  # It raises what has made the GPU fail.
            raise
