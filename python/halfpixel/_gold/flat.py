"""A case with no graph around it: named settings and tensors, for programs that read no ONNX."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import helper

import halfpixel as hp
from halfpixel._files.numerals import Element
from halfpixel._observed import is_text
from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array
from halfpixel._suite import Case
from halfpixel._suite.models import X_SIDE, Y_SIDE

Setting = str | int | float | list[int] | list[float]

# In the order of the parameter file, with ONNX's defaults. A list's item gives its items' type.
SETTINGS: dict[str, Setting] = {
    "mode": "nearest",
    "coordinate_transformation_mode": "half_pixel",
    "nearest_mode": "round_prefer_floor",
    "cubic_coeff_a": -0.75,
    "exclude_outside": 0,
    "antialias": 0,
    "extrapolation_value": 0.0,
    "keep_aspect_ratio_policy": "stretch",
    "axes": [0],
    "scales": [0.0],
    "sizes": [0],
    "roi": [0.0],
    "axis": 1,
    "block_size": 0,
    "saturate": 1,
    "precision": "",
    "levels": 0,
}
OUTPUTS = ("y", *Y_SIDE)  # DynamicQuantizeLinear has all three.
_LIMITS = ("input_low", "input_high", "output_low", "output_high")
TENSORS = ("x", "y", "y_min", "y_max", *X_SIDE, *Y_SIDE, *_LIMITS)

_RESIZE = tuple(SETTINGS)[: tuple(SETTINGS).index("axis")]
# Each operator's settings and its parameter tensors.
_OPERATORS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "Resize": (_RESIZE, ()),
    "Upsample": (_RESIZE, ()),
    "QuantizedResize": (_RESIZE, (*X_SIDE, *Y_SIDE)),
    "QuantizeLinear": (("axis", "block_size", "saturate", "precision"), Y_SIDE),
    "DequantizeLinear": (("axis", "block_size"), X_SIDE),
    "DynamicQuantizeLinear": ((), ()),
    "FakeQuantize": (("levels",), _LIMITS),
}


@dataclass(frozen=True)
class FlatCase:
    """Every case of an operator has the same keys, in the same order."""

    settings: dict[str, Setting]
    x: Array
    parameters: dict[str, Array]
    outputs: dict[str, Array]


def type_name(dtype: np.dtype[Any]) -> str:
    """As the filters spell it: ONNX's float8e4m3fn, where NumPy has float8_e4m3fn."""
    return "string" if is_text(dtype) else dtype.name.replace("_", "")


def scalars_of(array: Array) -> Array:
    """In row-major order, with a complex number as its two parts."""
    flat = np.ascontiguousarray(array).reshape(-1)
    return flat.view(flat.real.dtype) if flat.dtype.kind == "c" else flat


def codes_of(array: Array) -> Array:
    """The bits of each scalar, as an unsigned integer."""
    scalars = scalars_of(array)
    element = Element.of(scalars.dtype)
    return np.asarray(scalars.view(element.storage) & ((1 << element.bits) - 1))


def _setting(name: str, call: Call) -> Setting:
    default, value = SETTINGS[name], call.keywords.get(name)
    rank = call.arguments[0].ndim
    if name == "axes":
        return [axis % rank for axis in value or range(rank)]
    if name == "axis":
        axis = 1 if value is None else int(value)
        return axis + rank if axis < 0 else axis
    if name == "precision":
        scale = call.arguments[1]
        return type_name(helper.tensor_dtype_to_np_dtype(value) if value else scale.dtype)
    if isinstance(default, list):
        return [type(default[0])(item) for item in value or ()]
    return default if value is None else type(default)(value)


def _parameter(name: str, case: Case, found: dict[str, Array], y: Array) -> Array:
    """An absent scale is 1, and an absent zero point is 0."""
    if name in case.operands:
        return case.operands[name]
    if name.endswith("scale"):
        return np.ones((), np.float32)
    codes = case.data if name in X_SIDE else y
    return np.zeros(found[name.replace("zero_point", "scale")].shape, codes.dtype)


def flatten(case: Case, call: Call) -> FlatCase:
    settings, parameter_names = _OPERATORS[case.operator]
    names = OUTPUTS if call.function is hp.dynamic_quantize_linear else OUTPUTS[:1]
    outputs = dict(zip(names, case.expected.values(), strict=False))
    parameters: dict[str, Array] = {}
    for name in parameter_names:
        parameters[name] = _parameter(name, case, parameters, outputs["y"])
    return FlatCase(
        {name: _setting(name, call) for name in settings}, case.data, parameters, outputs
    )
