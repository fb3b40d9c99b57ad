"""A quantized layer, in the terms of the packages that read no ONNX."""

from typing import Any

import numpy as np

from halfpixel._onnx.tensors import Array
from halfpixel._onnx.units import parameter_names
from halfpixel._operation import Operation
from halfpixel.runtimes._adapter import require

_KINDS = {
    **dict.fromkeys(["Conv", "QLinearConv"], "conv"),
    **dict.fromkeys(["MatMul", "Gemm", "QLinearMatMul", "QGemm"], "dense"),
    **dict.fromkeys(["Add", "QLinearAdd"], "add"),
    **dict.fromkeys(["Mul", "QLinearMul"], "mul"),
    **dict.fromkeys(["AveragePool", "QLinearAveragePool"], "average_pool"),
    **dict.fromkeys(["GlobalAveragePool", "QLinearGlobalAveragePool"], "mean"),
}


class Layer:
    """All its activations have one type, and its weights are int8 with no zero point."""

    def __init__(self, operation: Operation, codes: type[np.generic]) -> None:
        require(operation.operator in _KINDS, f"equivalent of {operation.operator}")
        self.kind = _KINDS[operation.operator]
        self.operands, self.settings = operation.operands, operation.settings()
        dtype, self.shape = operation.output()
        self.x = operation.data
        types = {dtype, self.x.dtype, self.operands.get("X2", self.x).dtype}
        require(types == {np.dtype(codes)}, f"layer but of {np.dtype(codes)} codes")
        require(self.x.size and np.prod(self.shape), "layer on an empty tensor")
        has_window = self.kind in ("conv", "average_pool", "mean")
        is_picture = self.x.ndim == 4 and not self.settings.get("channels_last")
        require(is_picture or not has_window, "window but on two axes, after the channels")
        self.clamp: tuple[float, float] = (
            self.settings.get("activation_min", -np.inf),
            self.settings.get("activation_max", np.inf),
        )

    def quantization(self, tensor: str) -> tuple[float, int]:
        scale, zero_point = (np.ravel(self.operands.get(it, 0)) for it in parameter_names(tensor))
        require(scale.size == zero_point.size == 1, "scale for each row")
        return float(scale[0]), int(zero_point[0])

    @property
    def weight_scales(self) -> Array:
        return np.ravel(self.operands["w_scale"]).astype(np.float32)

    def weights(self) -> Array:
        """With the output channels first."""
        weights = self.operands["W"]
        is_symmetric = not np.any(self.operands.get("w_zero_point", 0))
        require(weights.dtype == np.int8 and is_symmetric, "weights but symmetric int8 ones")
        if self.kind == "conv":
            return weights
        is_plain = not self.settings.get("transA") and self.settings.get("alpha", 1) == 1
        require(weights.ndim == 2 and is_plain, "such product of matrices")
        return np.ascontiguousarray(weights if self.settings.get("transB") else weights.T)

    def bias(self) -> Array:
        """As whole numbers at the scale of the sum."""
        channels = len(self.weights())
        bias = self.operands.get("B", np.zeros(channels, np.int32))
        usual: Any = np.float32(self.quantization("x")[0]) * self.weight_scales
        is_usual = np.allclose(self.operands.get("b_scale", usual), usual, rtol=2**-22, atol=0)
        is_usual &= self.settings.get("beta", 1) == 1
        is_usual &= not np.any(self.operands.get("b_zero_point", 0))
        fits = bias.dtype == np.int32 and bias.shape == (channels,)
        require(fits and is_usual, "bias but of int32, at the scale of the sum")
        return bias
