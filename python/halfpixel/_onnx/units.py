"""A unit is an operator with a DequantizeLinear on its data and a QuantizeLinear on its output."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import onnx

from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

DEQUANTIZER = "DequantizeLinear"
QUANTIZER = "QuantizeLinear"
ACTIVATIONS = ("Relu", "Clip")

_UNIT_AROUND = {middle: unit for unit in SCHEMAS.values() for middle in unit.unit_of}


class _Named(Protocol):
    @property
    def operator(self) -> str: ...
    @property
    def formals(self) -> Sequence[str]: ...  # The schema's name for each of its inputs.


Member = TypeVar("Member")
Named = TypeVar("Named", bound=_Named)


@dataclass(frozen=True)
class Unit(Generic[Member]):
    dequantizers: Mapping[str, Member]  # By the input that each gives, where one does.
    middle: Member
    quantizer: Member | None = None  # A layer without one gives floats.
    activations: Sequence[Member] = ()  # A layer's Relus and Clips, in order.

    @property
    def members(self) -> list[Member]:
        last = [] if self.quantizer is None else [self.quantizer]
        return [*self.dequantizers.values(), self.middle, *self.activations, *last]


def _is_layer_of_a_unit(member: _Named) -> bool:
    return member.operator in _UNIT_AROUND and SCHEMAS[member.operator].is_layer


def unit_ending_in(last: Named, writer: Callable[[Named, int], Named | None]) -> Unit[Named] | None:
    """By the graph's form alone. `writer` gives the member that writes the input at an index."""
    quantizer = last if last.operator == QUANTIZER else None
    middle = writer(last, 0) if quantizer else last
    activations: list[Named] = []
    while middle and middle.operator in ACTIVATIONS:
        if not ((before := writer(middle, 0)) and _is_layer_of_a_unit(before)):
            break
        activations.insert(0, middle)
        middle = before
    if middle is None or middle.operator not in _UNIT_AROUND:
        return None
    schema = SCHEMAS[middle.operator]
    dequantizers = {}
    for index, name in enumerate(middle.formals):
        before = writer(middle, index) if schema.role_of(name) in ("data", "weights") else None
        if before is not None and before.operator == DEQUANTIZER:
            dequantizers[name] = before
    is_whole = dequantizers if schema.is_layer else quantizer
    return Unit(dequantizers, middle, quantizer, activations) if is_whole else None


def type_of_codes(quantizer: Operation) -> np.dtype[Any]:
    """Those that a QuantizeLinear gives, or that a DequantizeLinear takes."""
    if quantizer.operator == DEQUANTIZER:
        return quantizer.data.dtype
    if code := quantizer.attributes.get("output_dtype"):
        if code not in onnx.helper.get_all_tensor_dtypes():
            raise ValueError(f"output_dtype is {code}, which is not ONNX's code for a type")
        return onnx.helper.tensor_dtype_to_np_dtype(code)
    return quantizer.operands.get("y_zero_point", np.zeros((), np.uint8)).dtype


def can_join(quantizer: Operation) -> bool:
    """Whether a QuantizeLinear or a DequantizeLinear is of the kind that R8 covers."""
    scale = quantizer.parameters[0]
    is_plain = scale.size == 1 and 0 < float(scale.item()) < np.inf
    is_plain &= not quantizer.attributes.get("precision")
    return is_plain and type_of_codes(quantizer).kind in "iu"


def parameter_names(tensor: str) -> tuple[str, str]:
    """Those of the scale and the zero point of a unit's input, or of "y"."""
    return f"{tensor.lower()}_scale", f"{tensor.lower()}_zero_point"


def _bound(clip: Operation, name: str, absent: float) -> float:
    values = np.ravel(clip.operands.get(name, clip.attributes.get(name, absent)))
    if values.size != 1 or math.isnan(values[0]):
        raise ValueError(f"its Clip's {name} is {values.tolist()}; give one number")
    return float(values[0])


def _clamp(activations: Sequence[Operation]) -> dict[str, float]:
    """All of them as one."""
    ends = [-math.inf, math.inf]
    for each in activations:
        least = 0.0 if each.operator == "Relu" else _bound(each, "min", -math.inf)
        ends = [min(max(end, least), _bound(each, "max", math.inf)) for end in ends]
    names = ("activation_min", "activation_max")
    return dict(zip(names, ends, strict=True)) if activations else {}


def joined(unit: Unit[Operation]) -> Operation:
    """It as one operation, which rounds once. Of the members' data, only the codes are read."""
    operands = dict(unit.middle.operands)
    attributes = {**unit.middle.attributes, **_clamp(unit.activations)}
    for name, dequantizer in unit.dequantizers.items():
        operands[name] = dequantizer.data
        operands.update(zip(parameter_names(name), dequantizer.parameters, strict=False))
        for key in ("axis", "block_size") if dequantizer.parameters[0].size > 1 else ():
            if key in dequantizer.attributes:
                attributes[f"{name.lower()}_{key}"] = dequantizer.attributes[key]
        if (
            name == "X"
            and unit.middle.schema.is_layer
            and dequantizer.attributes.get("output_dtype")
        ):
            attributes["x_output_dtype"] = dequantizer.attributes["output_dtype"]
    if unit.quantizer:
        # A unit's zero point stands for its output_dtype too.
        given = [*unit.quantizer.parameters, np.zeros((), type_of_codes(unit.quantizer))]
        operands.update(zip(parameter_names("y"), given, strict=False))
    operator = _UNIT_AROUND[unit.middle.operator].name
    return replace(unit.middle, operator=operator, attributes=attributes, operands=operands)
