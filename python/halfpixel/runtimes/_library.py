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

from halfpixel._native import simplest_fraction
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.judging import Run as Evaluation
from halfpixel._onnx.tensors import Array
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER, parameter_names
from halfpixel._operation import Operation
from halfpixel.runtimes import Runtime, Unsupported, _script
from halfpixel.runtimes._adapter import Driver, Inputs, Run, fresh, header, refusals, require, taken

T = TypeVar("T")

RESIZERS = ("Resize", "Upsample", "QuantizedResize")

_BATCH_AND_CHANNELS = 2


class Resize:
    """A Resize, an Upsample or their unit, with a value for every axis."""

    def __init__(self, operation: Operation) -> None:
        self.x, options = operation.data, operation.settings()
        dtype, self.sizes = operation.output()
        require(self.x.size and math.prod(self.sizes), "Resize of an empty tensor")
        require(dtype == self.x.dtype, "Resize into another type")
        self.has_scales = bool(options["scales"])
        self.mode: str = options["mode"]
        self.antialias = bool(options["antialias"]) and self.mode != "nearest"
        self.exclude_outside = bool(options["exclude_outside"])
        self.cubic_coeff_a: float = options["cubic_coeff_a"]
        self.extrapolation_value: float = options["extrapolation_value"]
        axes: list[int] = options["axes"]
        self._named = axes if operation.attributes.get("axes") else []

        self._ratios = [Fraction(m, n) for m, n in zip(self.sizes, self.x.shape, strict=True)]
        self.scales = list(self._ratios)
        if self.has_scales:
            for axis, scale in zip(axes, options["scales"], strict=True):
                self.scales[axis] = Fraction(simplest_fraction(scale))  # As a user types it (R1).
            floors = (math.floor(n * s) for n, s in zip(self.x.shape, self.scales, strict=True))
            require(tuple(floors) == self.sizes, "way to state an output length beside a scale")
        else:
            require(options["keep_aspect_ratio_policy"] == "stretch", "keep_aspect_ratio_policy")

        self.transformation: str = options["coordinate_transformation_mode"]
        self.roi = [(0.0, 1.0)] * self.x.ndim
        if self.transformation == "tf_crop_and_resize":
            for index, axis in enumerate(axes):
                self.roi[axis] = options["roi"][index], options["roi"][index + len(axes)]
        self._changed = {
            axis
            for axis in range(self.x.ndim)
            if self.scales[axis] != 1 or self.roi[axis] != (0, 1)
        }
        self.rounding: str = options["nearest_mode"]
        self._use_common_names()
        self.quantization = self._quantization(operation.operands)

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
    def _quantization(operands: Mapping[str, Array]) -> tuple[float, int] | None:
        if "y_scale" not in operands:
            return None
        before, after = (
            (float(np.ravel(operands.get(scale, 1))[0]), int(np.ravel(operands.get(zero, 0))[0]))
            for scale, zero in map(parameter_names, "xy")
        )
        require(before == after, "Resize that changes the scale or the zero point")
        return before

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
    def of(cls, operation: Operation, types: Collection[str]) -> "Linear":
        x, scale, *zero_point = operation.operands.values()
        options, result = operation.settings(), operation.output()[0]
        reals, codes = (x.dtype, result) if operation.operator == QUANTIZER else (result, x.dtype)
        require(codes.name in types, f"quantized type {codes}")
        is_plain = options.get("precision", "float32") == "float32"
        require(is_plain and reals == scale.dtype == np.float32, "quantization but in float32")
        require(not options["block_size"], "blocked quantization")
        zero = zero_point[0] if zero_point else np.zeros(scale.shape)
        shape, axis = ((), None) if scale.size == 1 else ((-1,), options["axis"])
        return cls(codes.name, scale.reshape(shape), zero.astype(np.int32).reshape(shape), axis)

    def options(self) -> dict[str, Any]:
        return {"scale": self.scale, "zero_point": self.zero_point, "axis": self.axis}


def only_operation(model: onnx.ModelProto, inputs: Inputs) -> Operation:
    with refusals():
        graph = Graph(model)
        evaluation = Evaluation(graph, fresh(inputs), threads=1)
        step = evaluation.step_for(graph.output_names[0])
    is_alone = set(graph.nodes) == set(step.nodes) and graph.output_names == step.outputs
    require(is_alone, "way to run a graph of several operations")
    return evaluation.operation(step)


class LibraryRuntime(Runtime):
    """Each driver's function takes the data, and returns the output."""

    package: str

    @abstractmethod
    def resize(self, resize: Resize) -> Driver: ...

    @abstractmethod
    def quantize(self, operation: Operation) -> Driver: ...

    @abstractmethod
    def dequantize(self, operation: Operation) -> Driver: ...

    def layer(self, operation: Operation) -> Driver:
        raise Unsupported(f"it has no equivalent of {operation.operator}")

    def driver(self, operation: Operation) -> Driver:
        if operation.schema.is_layer:
            return self.layer(operation)
        if operation.operator in RESIZERS:
            return self.resize(Resize(operation))
        known = {QUANTIZER: self.quantize, DEQUANTIZER: self.dequantize}
        require(operation.operator in known, f"equivalent of {operation.operator}")
        return known[operation.operator](operation)

    def run(self, operation: Operation) -> Array:
        driver = self.driver(operation)
        x = driver.given(operation.data)
        with refusals(running=True):
            y = driver.function(x, **driver.options)
        return taken(y)

    def load(self, model: onnx.ModelProto) -> Run:
        return lambda inputs: [self.run(only_operation(model, inputs))]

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
            operation = only_operation(model, given)
            driver = self.driver(operation)
            statements += [
                f"x = {_script.literal(driver.given(operation.data))}",
                f"outputs = [{driver.function.__name__}(x{_script.keywords(driver.options)})]",
            ]
        right = [driver.given(y) for y in expected]
        return _script.program(
            header(self, self.package, comment), driver.function, statements, right
        )
