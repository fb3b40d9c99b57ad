"""A unit is an operator with a DequantizeLinear on its data and a QuantizeLinear on its output."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

import numpy as np

from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

DEQUANTIZER = "DequantizeLinear"
QUANTIZER = "QuantizeLinear"

_UNIT_AROUND = {middle: unit for unit in SCHEMAS.values() for middle in unit.unit_of}


class _Named(Protocol):
    @property
    def operator(self) -> str: ...


Member = TypeVar("Member", bound=_Named)


@dataclass(frozen=True)
class Unit(Generic[Member]):
    dequantizers: Mapping[str, Member]  # By the data input that each gives, where one does.
    middle: Member
    quantizer: Member

    @property
    def members(self) -> list[Member]:
        return [*self.dequantizers.values(), self.middle, self.quantizer]


def unit_ending_in(
    last: Member, writer: Callable[[Member, int], Member | None]
) -> Unit[Member] | None:
    """By the graph's form alone. `writer` gives the member that writes the input at an index."""
    middle = writer(last, 0) if last.operator == QUANTIZER else None
    if middle is None or middle.operator not in _UNIT_AROUND:
        return None
    dequantizers = {}
    for index, formal in enumerate(SCHEMAS[middle.operator].inputs):
        before = writer(middle, index) if formal.role == "data" else None
        if before is not None and before.operator == DEQUANTIZER:
            dequantizers[formal.name] = before
    return Unit(dequantizers, middle, last)


def can_join(quantizer: Operation) -> bool:
    """Whether a QuantizeLinear or a DequantizeLinear is of the kind that R8 covers."""
    scale = quantizer.parameters[0]
    codes = quantizer.output()[0] if quantizer.operator == QUANTIZER else quantizer.data.dtype
    is_plain = scale.size == 1 and 0 < float(scale.item()) < np.inf
    return is_plain and codes.kind in "iu" and not quantizer.attributes.get("precision")


def parameter_names(tensor: str) -> tuple[str, str]:
    """Those of the scale and the zero point of a unit's data input, or of "y"."""
    return f"{tensor.lower()}_scale", f"{tensor.lower()}_zero_point"


def joined(unit: Unit[Operation]) -> Operation:
    """It as one operation, which rounds once."""
    operands = dict(unit.middle.operands)
    for name, dequantizer in unit.dequantizers.items():
        operands[name] = dequantizer.data
        operands.update(zip(parameter_names(name), dequantizer.parameters, strict=False))
    # A unit's zero point stands for its output_dtype too.
    zero = np.zeros((), unit.quantizer.output()[0])
    operands.update(zip(parameter_names("y"), [*unit.quantizer.parameters, zero], strict=False))
    return replace(unit.middle, operator=_UNIT_AROUND[unit.middle.operator].name, operands=operands)
