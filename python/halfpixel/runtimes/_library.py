"""The base of adapters whose runtime has functions of its own in place of ONNX's operators.

A call is translated only where the function's settings state the same operation. Anything else is
refused, so that no difference comes from the translation.
"""

import itertools
import math
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
import onnx

import halfpixel as hp
from halfpixel._native import simplest_fraction
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.judging import Run as Evaluation
from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array, element_type
from halfpixel.runtimes import Runtime, Unsupported, _script
from halfpixel.runtimes._adapter import Driver, Inputs, Run, fresh, header, refusals, taken

T = TypeVar("T")

_BATCH_AND_CHANNELS = 2


def require(condition: object, lack: str) -> None:
    if not condition:
        raise Unsupported(f"it has no {lack}")


class Resize:
    """A call of `hp.resize`, with its defaults filled in and a value for every axis."""

    def __init__(self, call: Call) -> None:
        (self.x,), options = call.arguments, call.keywords
        (answer,) = call.run(threads=1)
        require(self.x.size and answer.size, "Resize of an empty tensor")
        require(answer.dtype == self.x.dtype, "Resize into another type")
        self.sizes: tuple[int, ...] = answer.shape
        self.has_scales = "scales" in options
        self.mode: str = options.get("mode", "nearest")
        self.antialias = bool(options.get("antialias")) and self.mode != "nearest"
        self.exclude_outside = bool(options.get("exclude_outside"))
        self.cubic_coeff_a = float(options.get("cubic_coeff_a", -0.75))
        self.extrapolation_value = float(options.get("extrapolation_value", 0))
        self._named = [axis % self.x.ndim for axis in options.get("axes", ())]
        axes = self._named or range(self.x.ndim)

        self._ratios = [Fraction(m, n) for m, n in zip(self.sizes, self.x.shape, strict=True)]
        self.scales = list(self._ratios)
        if self.has_scales:
            for axis, scale in zip(axes, options["scales"], strict=True):
                self.scales[axis] = Fraction(simplest_fraction(scale))  # As a user types it (R1).
            floors = (math.floor(n * s) for n, s in zip(self.x.shape, self.scales, strict=True))
            require(tuple(floors) == self.sizes, "way to state an output length beside a scale")
        else:
            policy = options.get("keep_aspect_ratio_policy", "stretch")
            require(policy == "stretch", "keep_aspect_ratio_policy")

        self.transformation: str = options.get("coordinate_transformation_mode", "half_pixel")
        self.roi = [(0.0, 1.0)] * self.x.ndim
        if self.transformation == "tf_crop_and_resize":
            for index, axis in enumerate(axes):
                self.roi[axis] = options["roi"][index], options["roi"][index + len(axes)]
        self._changed = {
            axis
            for axis in range(self.x.ndim)
            if self.scales[axis] != 1 or self.roi[axis] != (0, 1)
        }
        self.rounding: str = options.get("nearest_mode", "round_prefer_floor")
        self._use_common_names()
        self.quantization = self._quantization(options)

    def _use_common_names(self) -> None:
        """Of two names for one set of coordinates, libraries know the plainer."""
        if self.rounding == "opset10" and min(self.scales) >= 1:
            self.rounding = "floor"
        same_as_half_pixel = {
            "pytorch_half_pixel": all(self.sizes[axis] > 1 for axis in self._changed),
            "half_pixel_symmetric": self.is_given_by_sizes,
        }
        if same_as_half_pixel.get(self.transformation):
            self.transformation = "half_pixel"
        if self.way == ("nearest", "tf_half_pixel_for_nn", "floor"):
            self.transformation, self.rounding = "half_pixel", "round_prefer_ceil"

    @staticmethod
    def _quantization(options: Mapping[str, Any]) -> tuple[float, int] | None:
        if not options.keys() & {"x_scale", "y_scale"}:
            return None
        before, after = (
            (np.ravel(options.get(f"{side}_scale", 1))[0], options.get(f"{side}_zero_point", 0))
            for side in "xy"
        )
        require(before == after, "Resize that changes the scale or the zero point")
        return float(before[0]), int(np.ravel(before[1])[0])

    @property
    def is_given_by_sizes(self) -> bool:
        return self.scales == self._ratios

    @property
    def way(self) -> tuple[str, ...]:
        return self.mode, self.transformation, *[self.rounding] * (self.mode == "nearest")

    def choose(self, ways: Mapping[tuple[str, ...], T]) -> T:
        """Looks up the mode and the transformation, and for nearest its rounding."""
        require(self.way in ways, f"{self.mode} with {' and '.join(self.way[1:])}")
        return ways[self.way]

    def require_filter(self, cubic_coeff_a: float, exclude_outside: bool) -> None:
        """A library fixes these two for each of its functions."""
        kind = f"{'antialiased ' * self.antialias}{self.mode}"
        if self.mode == "cubic":
            require(self.cubic_coeff_a == cubic_coeff_a, f"{kind} with this cubic_coeff_a")
        # With two taps, dropping one that lies outside is the same as moving it to the edge.
        if self.mode == "cubic" or (self.antialias and min(self.scales) < 1):
            same = self.exclude_outside == exclude_outside
            require(same, f"{kind} with exclude_outside={self.exclude_outside:d}")

    def spatial_axes(self, counts: Collection[int], channels_last: bool = False) -> list[int]:
        """The axes to resize, which leave at most a batch axis and a channel axis."""
        rank = self.x.ndim
        usual = [list(range(2, rank)), list(range(1, rank - 1))][:: -1 if channels_last else 1]
        others = (
            sorted(axes)
            for count in sorted(counts)
            for axes in itertools.combinations(reversed(range(rank)), count)
        )
        for axes in itertools.chain([sorted(self._named)], usual, others):
            fits = len(axes) in counts and rank - len(axes) <= _BATCH_AND_CHANNELS
            if fits and self._changed.issubset(axes):
                return axes
        require(rank == 1, f"such Resize of {len(self._changed)} of {rank} axes")
        return [0]

    def order(self, spatial: list[int]) -> list[int]:
        """The transposition that puts the spatial axes last."""
        return [axis for axis in range(self.x.ndim) if axis not in spatial] + spatial


def along(values: Sequence[T], axes: list[int], count: int, unchanged: T) -> list[T]:
    """A vector is resized as a picture of one row."""
    return [unchanged] * (count - len(axes)) + [values[axis] for axis in axes]


def to_nhwc(x: Array, order: list[int]) -> Array:
    return np.ascontiguousarray(np.moveaxis(x.transpose(order)[(None,) * (4 - x.ndim)], 1, -1))


def from_nhwc(y: Array, order: list[int]) -> Any:
    return np.moveaxis(y, -1, 1)[(0,) * (4 - len(order))].transpose(np.argsort(order))


@dataclass(frozen=True)
class Linear:
    """QuantizeLinear or DequantizeLinear in float32, per tensor or per axis."""

    codes: str  # The quantized type.
    scale: Array  # It has no axis if `axis` is None, and nor has the zero point.
    zero_point: Array
    axis: int | None

    @classmethod
    def of(cls, call: Call, types: Collection[str]) -> "Linear":
        x, scale, *zero_point = map(np.asarray, call.arguments)
        (y,) = call.run(threads=1)
        reals, codes = (x, y) if call.function is hp.quantize_linear else (y, x)
        require(codes.dtype.name in types, f"quantized type {codes.dtype}")
        require(reals.dtype == scale.dtype == np.float32, "quantization but in float32")
        precision = call.keywords.get("precision", 0)
        require(precision in (0, element_type(reals)), "quantization but in float32")
        require(not call.keywords.get("block_size"), "blocked quantization")
        zero = zero_point[0] if zero_point else np.zeros(scale.shape)
        shape, axis = (
            ((), None) if scale.size == 1 else ((-1,), call.keywords.get("axis", 1) % x.ndim)
        )
        return cls(
            codes.dtype.name, scale.reshape(shape), zero.astype(np.int32).reshape(shape), axis
        )

    def options(self) -> dict[str, Any]:
        return {"scale": self.scale, "zero_point": self.zero_point, "axis": self.axis}


def only_call(model: onnx.ModelProto, inputs: Inputs) -> Call:
    with refusals():
        evaluation = Evaluation(Graph(model), fresh(inputs), threads=1)
        nodes, call = evaluation.unit(evaluation.graph.output_names[0])
    working = [node for node in evaluation.graph.nodes if node.op_type != "Constant"]
    is_alone = working == nodes and evaluation.graph.output_names == nodes[-1].outputs
    require(is_alone, "way to run a graph of several operations")
    return call


class LibraryRuntime(Runtime):
    """Each driver's function takes the data, and returns the output."""

    package: str

    @abstractmethod
    def resize(self, resize: Resize) -> Driver: ...

    @abstractmethod
    def quantize(self, call: Call) -> Driver: ...

    @abstractmethod
    def dequantize(self, call: Call) -> Driver: ...

    def driver(self, call: Call) -> Driver:
        if call.function is hp.resize:
            return self.resize(Resize(call))
        known = {hp.quantize_linear: self.quantize, hp.dequantize_linear: self.dequantize}
        require(call.function in known, f"equivalent of {call.function.__name__}")
        return known[call.function](call)

    def run(self, call: Call) -> Array:
        driver = self.driver(call)
        x = driver.given(call.arguments[0])
        with refusals(running=True):
            y = driver.function(x, **driver.options)
        return taken(y)

    def load(self, model: onnx.ModelProto) -> Run:
        return lambda inputs: [self.run(only_call(model, inputs))]

    def script(
        self,
        model: onnx.ModelProto,
        inputs: Inputs,
        expected: Sequence[Array],
        *,
        comment: str = "",
        earlier_inputs: Inputs | None = None,
    ) -> str:
        statements = []
        for given in [*filter(None, [earlier_inputs]), inputs]:
            call = only_call(model, given)
            driver = self.driver(call)
            statements += [
                f"x = {_script.literal(driver.given(call.arguments[0]))}",
                f"outputs = [{driver.function.__name__}(x{_script.keywords(driver.options)})]",
            ]
        right = [driver.given(y) for y in expected]
        return _script.program(
            header(self, self.package, comment), driver.function, statements, right
        )
