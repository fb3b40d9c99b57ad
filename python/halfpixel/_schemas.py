"""What each operator takes and gives. src/operation/schema.h describes the fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from halfpixel import _native

# As ONNX names an attribute's type.
Kind = Literal["INT", "FLOAT", "STRING", "INTS", "FLOATS"]


class Input(NamedTuple):
    name: str
    role: Literal["data", "parameter", "scale", "zero_point"]
    is_optional: bool


class Spelling(NamedTuple):
    domain: str
    op_type: str
    versions: Sequence[int]
    input_types: Sequence[Sequence[int]]  # ONNX's codes.
    attributes: Sequence[str]
    required_attributes: Sequence[str]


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

    @property
    def data_names(self) -> list[str]:
        return [each.name for each in self.inputs if each.role == "data"]


def _schema(fields: dict[str, Any]) -> Schema:
    fields["spellings"] = [Spelling(*each) for each in fields["spellings"]]
    fields["inputs"] = [Input(*each) for each in fields["inputs"]]
    return Schema(**fields)


SCHEMAS = {fields["name"]: _schema(fields) for fields in _native.schemas()}
