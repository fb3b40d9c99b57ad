"""A seeded quantized network, and a NumPy device that runs it, perhaps with one faulty layer."""

from dataclasses import dataclass

import numpy as np
from onnx import helper

from models import declare, model_of

ZERO = 128
SCALE = np.float32(1 / 32)


@dataclass(frozen=True)
class Layer:
    name: str
    source: str
    weights: np.ndarray | None = None  # None for an Add of `source` and `other`.
    scales: np.ndarray | None = None
    bias: np.ndarray | None = None
    other: str = ""

    @property
    def codes(self):
        return f"{self.name}_output_0_QuantizeLinear_Output"


INPUT_CODES = "input_QuantizeLinear_Output"


class Stack:
    """Blocks of two 3x3 Convs and an Add, with names as PyTorch's exporter gives them."""

    def __init__(self, seed=0, blocks=3, shape=(1, 8, 12, 10), largest_weight=60):
        rng, channels = np.random.default_rng(seed), shape[1]
        self.x = rng.standard_normal(shape).astype(np.float32)
        self.layers, source = [], INPUT_CODES
        for block in range(blocks):
            skip = source
            for index in (1, 2):
                size = (channels, channels, 3, 3)
                weights = rng.integers(-largest_weight, largest_weight + 1, size).astype(np.int8)
                gains = rng.uniform(0.5, 0.7, channels)
                scales = (gains / (weights.std() * np.sqrt(9 * channels))).astype(np.float32)
                bias = rng.integers(-3000, 3000, channels).astype(np.int32)
                self.layers.append(
                    Layer(f"/b.{block}/c{index}/Conv", source, weights, scales, bias)
                )
                source = self.layers[-1].codes
            self.layers.append(Layer(f"/b.{block}/Add", source, other=skip))
            source = self.layers[-1].codes

    def model(self, signed=False):
        zero = np.int8(0) if signed else np.uint8(ZERO)
        constants = {"s": SCALE, "t": np.float32(SCALE * 1.0371), "z": zero}
        nodes = [helper.make_node("QuantizeLinear", ["input", "s", "z"], [INPUT_CODES], "quantize")]

        def add(operator, inputs, output, name="", **attributes):
            nodes.append(helper.make_node(operator, inputs, [output], name, **attributes))
            return output

        def real(codes):
            return add("DequantizeLinear", [codes, self._scale_name(codes), "z"], f"r{len(nodes)}")

        for index, layer in enumerate(self.layers):
            if layer.weights is None:
                operator, inputs, attributes = "Add", [real(layer.source), real(layer.other)], {}
            else:
                constants |= {
                    f"w{index}": layer.weights,
                    f"ws{index}": layer.scales,
                    f"wz{index}": np.zeros(len(layer.scales), np.int8),
                    f"b{index}": layer.bias,
                    f"bs{index}": layer.scales * self._scale(layer.source),
                }
                weights = [f"w{index}", f"ws{index}", f"wz{index}"]
                inputs = [
                    real(layer.source),
                    add("DequantizeLinear", weights, f"wr{index}", axis=0),
                    add("DequantizeLinear", [f"b{index}", f"bs{index}"], f"br{index}", axis=0),
                ]
                operator, attributes = "Conv", {"pads": [1] * 4}
            add(operator, inputs, f"{layer.name}_output_0", layer.name, **attributes)
            names = [f"{layer.name}_output_0", self._scale_name(layer.codes), "z"]
            add("QuantizeLinear", names, layer.codes)
        add("DequantizeLinear", [self.layers[-1].codes, "t", "z"], "output", "dequantize")
        ends = ([declare(name, np.float32, self.x.shape)] for name in ("input", "output"))
        model = model_of(nodes, *ends, 19, constants)
        model.ir_version = 9
        return model

    @staticmethod
    def _scale_name(codes):
        return "t" if "Add" in codes else "s"

    def _scale(self, codes):
        return np.float32(SCALE * 1.0371) if "Add" in codes else SCALE

    def run(self, faulty=None, fault=None):
        """Every tensor of codes. `fault` is a key of FAULTS, which the layer `faulty` has."""
        tensors = {INPUT_CODES: _codes(np.rint(self.x / np.float64(SCALE)))}
        for layer in self.layers:
            own = fault if layer.name == faulty else None
            steps = self._real(layer, tensors, own) / self._scale(layer.codes)
            codes = _codes(np.floor(steps) if own == "truncates" else np.rint(steps))
            tensors[layer.codes] = _OF_CODES[own](codes) if own in _OF_CODES else codes
        return tensors

    def _real(self, layer, tensors, fault):
        def centred(name):
            return tensors[name].astype(np.float64) - ZERO

        if layer.weights is None:
            return sum(centred(name) * self._scale(name) for name in (layer.source, layer.other))
        border = -ZERO if fault == "pads with code 0" else 0
        padded = np.pad(centred(layer.source), [(0, 0)] * 2 + [(1, 1)] * 2, constant_values=border)
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
        weights = layer.weights[..., ::-1] if fault == "flips the kernel" else layer.weights
        sums = np.einsum("nchwij,ocij->nohw", windows, weights.astype(np.float64), optimize=True)
        scale = self._scale(layer.source)
        bias = 0 if fault == "drops the bias" else layer.bias * (layer.scales * scale).astype("f8")
        factors = layer.scales.astype(np.float64) * scale
        return sums * factors[:, None, None] + np.reshape(bias, (-1, 1, 1))


def _codes(steps):
    return np.clip(steps + ZERO, 0, 255).astype(np.uint8)


def _one_element(codes):
    codes = codes.copy()
    codes.flat[codes.size // 3] ^= 4
    return codes


_OF_CODES = {
    "holds a bit": lambda codes: codes | 2,
    "swaps channels": lambda codes: codes[:, [1, 0, *range(2, codes.shape[1])]],
    "shifts a row": lambda codes: np.roll(codes, 1, -1),
    "flips one element": _one_element,
}
OF_ANY_LAYER = ("truncates", *_OF_CODES)
FAULTS = (*OF_ANY_LAYER, "pads with code 0", "flips the kernel", "drops the bias")
