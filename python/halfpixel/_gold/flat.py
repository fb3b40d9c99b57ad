"""A case with no graph around it: named settings and tensors, for programs that read no ONNX."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from halfpixel._files.numerals import Element
from halfpixel._observed import is_text
from halfpixel._onnx.tensors import Array
from halfpixel._onnx.units import parameter_names
from halfpixel._operation import Setting
from halfpixel._schemas import SCHEMAS, Input, Schema
from halfpixel._suite import Case


def _further_inputs(schema: Schema) -> list[Input]:
    """Those after the first, but for the lists that are among its settings."""
    return [each for each in schema.inputs[1:] if each.name not in schema.settings]


# Those of all the operators, in the order of the C header's struct.
SETTINGS = {name: kind for schema in SCHEMAS.values() for name, kind in schema.settings.items()}
OUTPUTS = tuple(dict.fromkeys(name.lower() for it in SCHEMAS.values() for name in it.outputs))
_FURTHER = (each.name.lower() for it in SCHEMAS.values() for each in _further_inputs(it))
TENSORS = tuple(dict.fromkeys(["x", "y", "y_min", "y_max", *_FURTHER, *OUTPUTS]))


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


def flatten(case: Case) -> FlatCase:
    """An absent scale is 1, an absent zero point is 0, and an absent tensor is empty."""
    names = [name.lower() for name in case.schema.outputs]
    outputs = dict(zip(names, case.expected.values(), strict=False))
    given = {name.lower(): array for name, array in case.operands.items()}
    parameters: dict[str, Array] = {}
    for formal in _further_inputs(case.schema):
        if (name := formal.name.lower()) in given:
            parameters[name] = given[name]
        elif formal.role == "scale":
            parameters[name] = np.ones((), np.float32)
        elif formal.role == "zero_point":
            tensor = name.removesuffix("_zero_point")
            scale = parameters.get(parameter_names(tensor)[0], np.ones(()))
            parameters[name] = np.zeros(scale.shape, (parameters | given | outputs)[tensor].dtype)
        else:
            parameters[name] = np.zeros(0, np.int32)
    known = {each.name.lower() for each in case.schema.inputs}  # A Concat may have more.
    parameters |= {name: array for name, array in given.items() if name not in known}
    return FlatCase(case.settings(), case.data, parameters, outputs)
