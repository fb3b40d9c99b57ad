"""Trained networks from timm's weights, as ONNX models that ONNX Runtime has quantized."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

import halfpixel as hp
from bench.models.sources import CACHE
from bench.rows import Array

_PHOTOGRAPHS = ("astronaut", "coffee", "chelsea", "rocket")
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_SIDE = 224
_EPSILON = 1e-5


class Builder:
    """Each method takes the name of a tensor, and returns that of its result."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def __contains__(self, layer: str) -> bool:
        return f"{layer}.weight" in self._weights

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        names = [it if isinstance(it, str) else f"{name}_{i}" for i, it in enumerate(inputs)]
        for own, each in zip(names, inputs, strict=True):
            if not isinstance(each, str):
                self._constants.append(numpy_helper.from_array(np.asarray(each), own))
        self._nodes.append(helper.make_node(operator, names, [f"{name}_y"], name, **attributes))
        return f"{name}_y"

    def conv(self, x: str, layer: str, norm: str, stride: int = 1) -> str:
        """With its batch normalisation folded in."""
        weights = self._weights[f"{layer}.weight"]
        gain, shift, mean, variance = (
            self._weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + np.float32(_EPSILON))
        return self.add(
            "Conv",
            x,
            weights * gain[:, None, None, None],
            shift - mean * gain,
            strides=[stride] * 2,
            pads=[weights.shape[-1] // 2] * 4,
            group=len(weights) if weights.shape[1] == 1 else 1,
        )

    def relu6(self, x: str) -> str:
        return self.add("Clip", x, np.array(0, np.float32), np.array(6, np.float32))

    def classify(self, x: str, layer: str) -> onnx.ModelProto:
        features = self.add("Flatten", self.add("GlobalAveragePool", x))
        weights, bias = (self._weights[f"{layer}.{part}"] for part in ("weight", "bias"))
        logits = self.add("Gemm", features, weights, bias, transB=1)
        ends = [
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
            for name, shape in (("x", [1, 3, _SIDE, _SIDE]), (logits, [1, len(bias)]))
        ]
        graph = helper.make_graph(self._nodes, "network", ends[0], ends[1], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def _resnet18(net: Builder) -> onnx.ModelProto:
    x = net.add("Relu", net.conv("x", "conv1", "bn1", 2))
    x = net.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in (f"layer{stage}.{index}" for stage in range(1, 5) for index in range(2)):
        stride = 2 if f"{block}.downsample.0" in net else 1
        y = net.add("Relu", net.conv(x, f"{block}.conv1", f"{block}.bn1", stride))
        y = net.conv(y, f"{block}.conv2", f"{block}.bn2")
        if stride == 2:
            x = net.conv(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
        x = net.add("Relu", net.add("Add", y, x))
    return net.classify(x, "fc")


def _mobilenet_v2(net: Builder) -> onnx.ModelProto:
    x = net.relu6(net.conv("x", "conv_stem", "bn1", 2))
    x = net.relu6(net.conv(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1"))
    x = net.conv(x, "blocks.0.0.conv_pw", "blocks.0.0.bn2")
    for stage, (count, stride) in enumerate([(2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1)], 1):
        for index in range(count):
            block = f"blocks.{stage}.{index}"
            y = net.relu6(net.conv(x, f"{block}.conv_pw", f"{block}.bn1"))
            y = net.relu6(net.conv(y, f"{block}.conv_dw", f"{block}.bn2", 1 if index else stride))
            y = net.conv(y, f"{block}.conv_pwl", f"{block}.bn3")
            x = net.add("Add", y, x) if index else y
    return net.classify(net.relu6(net.conv(x, "conv_head", "bn2")), "classifier")


NETWORKS: dict[str, tuple[str, Callable[[Builder], onnx.ModelProto]]] = {
    "ResNet-18": ("timm/resnet18.a1_in1k", _resnet18),
    "MobileNetV2": ("timm/mobilenetv2_100.ra_in1k", _mobilenet_v2),
}


def pictures(count: int, seed: int) -> Iterator[Array]:
    """Crops of scikit-image's photographs, normalised as for ImageNet."""
    import skimage.data

    rng = np.random.default_rng(seed)
    for index in range(count):
        photograph = getattr(skimage.data, _PHOTOGRAPHS[index % len(_PHOTOGRAPHS)])()
        side = rng.integers(_SIDE, min(photograph.shape[:2]) + 1)
        top, left = (rng.integers(length - side + 1) for length in photograph.shape[:2])
        crop = photograph[top : top + side, left : left + side]
        pixels = hp.resize(crop, sizes=[_SIDE] * 2, axes=[0, 1], mode="linear", antialias=True)
        x = (pixels / 255 - _MEAN) / _DEVIATION
        yield np.ascontiguousarray(x.transpose(2, 0, 1)[None], np.float32)


def quantized(name: str, form: str, reduce_range: bool = False) -> Path:
    """Per channel, with uint8 activations. `form` is QDQ or QOperator."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import quantization
    from safetensors.numpy import load_file

    path = CACHE / f"{name}-{form}{'-reduced' * reduce_range}.onnx"
    if path.exists():
        return path

    class Calibration(quantization.CalibrationDataReader):  # type: ignore[misc]
        inputs = ({"x": x} for x in pictures(8, seed=1))

        def get_next(self) -> dict[str, Array] | None:
            return next(self.inputs, None)

    repository, build = NETWORKS[name]
    model = build(Builder(load_file(hf_hub_download(repository, "model.safetensors"))))
    CACHE.mkdir(parents=True, exist_ok=True)
    quantization.quantize_static(
        model,
        unfinished := path.with_suffix(".part.onnx"),
        Calibration(),
        quant_format=quantization.QuantFormat[form],
        per_channel=True,
        reduce_range=reduce_range,
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
    )
    return unfinished.replace(path)


def session(path: Path, threads: int, saturates: bool) -> Any:
    """Without `saturates`, it has session.x64quantprecision."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if not saturates:
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
