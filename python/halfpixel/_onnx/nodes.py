"""A node, checked against its schema. With its inputs, it becomes an Operation."""

from collections.abc import Mapping, Sequence
from typing import Any, SupportsInt, cast

import numpy as np
import onnx

from halfpixel._onnx.schemas import SPELLINGS, find_schema, full_name
from halfpixel._onnx.tensors import Array, element_type, sparse_to_array, to_array, type_name
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

CONSTANT = "Constant"

_CONSTANT_TYPES = {"float": np.float32, "int": np.int64, "string": object}
# By a node's full name: its operator, and the versions of its schema that are supported.
_KNOWN: dict[str, tuple[str, Sequence[int]]] = {
    **{name: (schema.name, spelling.versions) for name, (schema, spelling) in SPELLINGS.items()},
    # Its versions differ only in their types and attributes, which the schema gives.
    CONSTANT: (CONSTANT, range(1, onnx.defs.onnx_opset_version() + 1)),
}


def check_supported(nodes: Sequence[onnx.NodeProto]) -> None:
    """Names every operator that halfpixel lacks."""
    unknown = {full_name(node) for node in nodes} - _KNOWN.keys()
    if unknown:
        raise ValueError(
            f"unsupported operator{'s' if len(unknown) > 1 else ''} {', '.join(sorted(unknown))}; "
            "halfpixel runs Resize, the quantizers, and the layers of quantized networks"
        )


def _attribute_value(value: Any) -> Any:
    match value:
        case bytes():
            return value.decode()
        case list():
            return [_attribute_value(item) for item in value]
        case onnx.TensorProto():
            return to_array(value)
        case onnx.SparseTensorProto():
            return sparse_to_array(value)
    return value


class Node:
    """A node that has been checked against its operator's schema, at its domain's opset."""

    def __init__(self, node: onnx.NodeProto, opset: int) -> None:
        check_supported([node])
        self._schema = find_schema(node, opset)
        self.operator, versions = _KNOWN[full_name(node)]
        self.opset = opset
        version = self._schema.since_version
        self.label = f"{full_name(node)}-{version}" + (f" {node.name!r}" if node.name else "")
        self.inputs = list(node.input)
        self.outputs = list(node.output)
        if version not in versions:
            raise ValueError(
                f"{self.label} (opset {opset}) is "
                + ("deprecated by ONNX" if self._schema.deprecated else "not supported")
            )
        self.name = str(node.name)
        # The schema's name for each input. A layer's are not ONNX's.
        self.formals = [formal.name for formal in self._schema.inputs[: len(self.inputs)]]
        self._is_layer = self.operator != CONSTANT and SCHEMAS[self.operator].is_layer
        if self._is_layer:
            self.formals = SPELLINGS[full_name(node)][1].names_of_inputs(len(self.inputs))
        self._check_counts()
        self.attributes = self._read_attributes(node)

    @staticmethod
    def newest_opset(node: onnx.NodeProto) -> int:
        check_supported([node])
        return _KNOWN[full_name(node)][1][-1]

    @property
    def sources(self) -> dict[str, str]:
        """The tensor that each input reads, by the input's name in the schema."""
        pairs = zip(self.formals, self.inputs, strict=False)
        return {formal: name for formal, name in sorted(pairs, key=lambda it: it[0] != "X") if name}

    def constant(self) -> Array:
        """The value of a Constant node."""
        if len(self.attributes) != 1:
            names = sorted(self.attributes)
            raise ValueError(f"it has the attributes {names}; it needs exactly one value")
        ((name, value),) = self.attributes.items()
        if isinstance(value, np.ndarray):
            return value
        return np.array(value, _CONSTANT_TYPES[name.removeprefix("value_").removesuffix("s")])

    def operation(
        self, values: Mapping[str, Array], declared_shape: Sequence[int] | None = None
    ) -> Operation:
        """`values` holds the tensors by their names in the graph."""
        inputs = {formal: values[name] for formal, name in self.sources.items()}
        # A layer checks its own types, which in a unit are not ONNX's.
        for formal in () if self._is_layer else self._schema.inputs:
            if formal.name in inputs:
                actual = type_name(element_type(inputs[formal.name]))
                if f"tensor({actual})" not in formal.types:
                    allowed = sorted(kind.removeprefix("tensor(")[:-1] for kind in formal.types)
                    raise TypeError(f"{formal.name} has type {actual}; use {', '.join(allowed)}")
        return Operation(
            self.operator, self.opset, self.attributes, inputs, declared_shape=declared_shape or ()
        )

    def _check_counts(self) -> None:
        schema = self._schema
        for kind, count, least, most in (
            ("inputs", len(self.inputs), schema.min_input, schema.max_input),
            ("outputs", len(self.outputs), schema.min_output, schema.max_output),
        ):
            if not least <= count <= most:
                wanted = least if least == most else f"{least} to {most}"
                raise ValueError(f"{self.label} has {count} {kind}; it takes {wanted}")
        if self._is_layer and self.operator != "Split" and any(self.outputs[1:]):
            raise ValueError(f"{self.label}: only its first output is supported")
        # Our schemas may require less than ONNX's, where exporters leave an input out.
        for formal in () if self.operator == CONSTANT else SCHEMAS[self.operator].inputs:
            if not formal.is_optional and formal.name not in self.sources:
                raise ValueError(f"{self.label} lacks its input {formal.name}")

    def _read_attributes(self, node: onnx.NodeProto) -> dict[str, Any]:
        known = self._schema.attributes
        values = {}
        for attribute in node.attribute:
            name = attribute.name
            if name not in known:
                raise ValueError(
                    f"{self.label} has no attribute {name!r}; "
                    f"it takes {', '.join(sorted(known)) or 'none'}"
                )
            if name in values:
                raise ValueError(f"{self.label} has the attribute {name!r} twice")
            wanted = int(cast(SupportsInt, known[name].type))  # onnx's stubs omit __int__.
            if attribute.type != wanted:
                kind = onnx.AttributeProto.AttributeType.Name(wanted)
                raise TypeError(f"{self.label}: {name} must have type {kind}")
            try:
                values[name] = _attribute_value(onnx.helper.get_attribute_value(attribute))
            except ValueError as error:
                raise ValueError(f"{self.label}: {name}: {error}") from error
        for name, formal in known.items():
            if formal.required and name not in values:
                raise ValueError(f"{self.label} lacks the attribute {name!r}")
        return values
