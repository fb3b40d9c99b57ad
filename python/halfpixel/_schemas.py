"""What each operator takes and gives. src/operation/schema.h describes the fields."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from halfpixel import _native

# As ONNX names an attribute's type.
Kind = Literal["INT", "FLOAT", "STRING", "INTS", "FLOATS"]


class Input(NamedTuple):
    name: str
    role: Literal["data", "weights", "parameter", "scale", "zero_point"]
    is_optional: bool


class Spelling(NamedTuple):
    domain: str
    op_type: str
    versions: Sequence[int]
    inputs: Sequence[str]
    repeated: int
    input_types: Sequence[Sequence[int]]  # ONNX's codes.
    attributes: Mapping[str, Kind]
    required_attributes: Sequence[str]

    def names_of_inputs(self, count: int) -> list[str]:
        """Fewer, if it has no more."""
        names, again = list(self.inputs), self.inputs[len(self.inputs) - self.repeated :]
        for number in range(3, count + 1):
            names += [name.replace("2", str(number)) for name in again]
        return names[:count]


@dataclass(frozen=True)
class Schema:
    name: str
    spellings: Sequence[Spelling]
    inputs: Sequence[Input]
    outputs: Sequence[str]
    settings: Mapping[str, Kind]
    modes: Sequence[str]
    layouts: Sequence[str]
    keeps_shape: bool
    unit_of: Sequence[str]
    is_layer: bool
    takes_codes: bool

    def role_of(self, operand: str) -> str:
        """X3 and the like have that of X2."""
        names = operand, re.sub("[0-9]+", "2", operand)
        return next(each.role for each in self.inputs if each.name in names)


def _schema(fields: dict[str, Any]) -> Schema:
    fields["spellings"] = [Spelling(*each) for each in fields["spellings"]]
    fields["inputs"] = [Input(*each) for each in fields["inputs"]]
    return Schema(**fields)


SCHEMAS = {fields["name"]: _schema(fields) for fields in _native.schemas()}
