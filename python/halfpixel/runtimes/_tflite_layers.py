"""A quantized layer as one operator of TensorFlow Lite, which has its channels last."""

import math
from typing import Any

import numpy as np

from halfpixel.runtimes._adapter import require
from halfpixel.runtimes._layers import Layer

_SAME, _VALID = 0, 1
_ACTIVATIONS = {(-math.inf, math.inf): 0, (0, math.inf): 1, (-1, 1): 2, (0, 6): 3}


def _window(layer: Layer) -> dict[str, Any]:
    settings = layer.settings
    lengths, pads = layer.x.shape[2:], settings["pads"]
    spans = [
        (taps - 1) * step + 1
        for taps, step in zip(settings["kernel_shape"], settings["dilations"], strict=True)
    ]
    axes = list(zip(lengths, spans, settings["strides"], strict=True))
    valid = tuple((n - span) // stride + 1 for n, span, stride in axes)
    same = tuple(-(-n // stride) for n, _, stride in axes)
    before = [
        max((m - 1) * stride + span - n, 0) // 2
        for m, (n, span, stride) in zip(same, axes, strict=True)
    ]
    is_valid = pads[:2] == [0, 0] and layer.shape[2:] == valid
    require(is_valid or (pads[:2] == before and layer.shape[2:] == same), "such padding")
    stride_h, stride_w = settings["strides"]
    return {"padding": _VALID if is_valid else _SAME, "strideH": stride_h, "strideW": stride_w}


def _products(layer: Layer) -> dict[str, Any]:
    weights, scales = layer.weights(), layer.weight_scales
    bias_scales = np.float32(layer.quantization("x")[0]) * scales
    name, kind, axis = "FULLY_CONNECTED", "FullyConnected", 0
    options: dict[str, Any] = {"keepNumDims": True}
    if layer.kind == "conv":
        dilation_h, dilation_w = layer.settings["dilations"]
        options = _window(layer) | {"dilationHFactor": dilation_h, "dilationWFactor": dilation_w}
        name, kind, weights = "CONV_2D", "Conv2D", weights.transpose(0, 2, 3, 1)
        if (groups := layer.settings["group"]) > 1:
            require(groups == layer.x.shape[1], "groups but of one channel each")
            name, kind, axis = "DEPTHWISE_CONV_2D", "DepthwiseConv2D", 3
            options["depthMultiplier"] = len(weights) // groups
            weights = weights.transpose(3, 1, 2, 0)
    zeros = np.zeros(scales.shape, np.int64)
    constants = [(weights, scales, zeros, axis), (layer.bias(), bias_scales, zeros, 0)]
    return {"name": name, "kind": kind, "constants": constants, **options}


def _operator(layer: Layer) -> dict[str, Any]:
    if layer.kind in ("conv", "dense"):
        return _products(layer)
    if layer.kind in ("add", "mul"):
        constants = [(layer.operands["X2"], *layer.quantization("x2"))]
        return {"name": layer.kind.upper(), "kind": layer.kind.title(), "constants": constants}
    if layer.kind == "mean":
        return {
            "name": "MEAN",
            "kind": "Reducer",
            "constants": [(np.array([1, 2], np.int32),)],
            "keepDims": True,
        }
    settings = layer.settings
    is_plain = not settings["count_include_pad"] and max(settings["dilations"]) == 1
    keeps = layer.quantization("x") == layer.quantization("y")
    require(is_plain and keeps, "pool that counts padding, dilates, or changes the scale")
    height, width = settings["kernel_shape"]
    options = _window(layer) | {"filterHeight": height, "filterWidth": width}
    return {"name": "AVERAGE_POOL_2D", "kind": "Pool2D", "constants": [], **options}


def layer_options(layer: Layer) -> dict[str, Any]:
    """The keywords of _tflite.run_layer()."""
    options = _operator(layer)
    require(layer.clamp in _ACTIVATIONS, "such Clip")
    if activation := _ACTIVATIONS[layer.clamp]:
        require(layer.kind != "mean", "Relu after a mean")
        options["fusedActivationFunction"] = activation
    return options | {
        "shape": list(layer.shape),
        "is_picture": layer.kind in ("conv", "average_pool", "mean"),
        "sides": [layer.quantization("x"), layer.quantization("y")],
    }
