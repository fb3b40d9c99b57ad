"""The operator table: a node and its inputs become a call of the Python API."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, SupportsInt, cast

import numpy as np
import onnx

import halfpixel as hp
from halfpixel._native import for_nodes
from halfpixel._onnx.schemas import MICROSOFT, OPENVINO, find_schema, full_name
from halfpixel._onnx.tensors import Array, element_type, sparse_to_array, to_array, type_name

Values = Mapping[str, Any]
Shape = Sequence[int] | None


@dataclass(frozen=True)
class Call:
    """What a node asks for, kept apart from running it so that it can be inspected."""

    function: Callable[..., Any]
    arguments: tuple[Array, ...]
    keywords: Values

    def run(
        self, threads: int | None = None, like: hp.Convention | None = None
    ) -> tuple[Array, ...]:
        like = None if like is None else for_nodes(like)
        result = self.function(*self.arguments, **self.keywords, threads=threads, like=like)
        return result if isinstance(result, tuple) else (result,)


def _resize(inputs: Values, attributes: Values, output_shape: Shape) -> Call:
    keywords = dict(attributes)
    for name in ("roi", "scales", "sizes"):
        if name in inputs and inputs[name].size:
            if inputs[name].ndim != 1:
                raise ValueError(f"{name} has shape {list(inputs[name].shape)}; it needs one axis")
            keywords[name] = inputs[name].tolist()
    if output_shape:
        keywords["_declared_shape"] = output_shape
    return Call(hp.resize, (inputs["X"],), keywords)


def _legacy_resize(inputs: Values, attributes: Values, output_shape: Shape) -> Call:
    mode = attributes.get("mode", "nearest")
    if mode not in ("nearest", "linear"):
        raise ValueError(f"mode is {mode!r}; before opset 11 it is 'nearest' or 'linear'")
    fixed = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "opset10"}  # R3
    return _resize(inputs, {**attributes, **fixed}, output_shape)


def _as_it_is(
    function: Callable[..., Any], inputs: Values, attributes: Values, output_shape: Shape
) -> Call:
    """For a function that takes the node's inputs in order, and its attributes by name."""
    return Call(function, tuple(inputs.values()), attributes)


def _per_tensor(
    function: Callable[..., Any], inputs: Values, attributes: Values, output_shape: Shape
) -> Call:
    scale = list(inputs.values())[1]
    if scale.size != 1:
        raise ValueError(f"the scale has shape {list(scale.shape)}; before opset 13 it is a scalar")
    return _as_it_is(function, inputs, attributes, output_shape)


_CONSTANT_TYPES = {"float": np.float32, "int": np.int64, "string": object}


def _identity(value: Array, **execution: object) -> Array:
    return value


def _constant(inputs: Values, attributes: Values, output_shape: Shape) -> Call:
    if len(attributes) != 1:
        raise ValueError(f"it has the attributes {sorted(attributes)}; it needs exactly one value")
    ((name, value),) = attributes.items()
    if not isinstance(value, np.ndarray):
        value = np.array(value, _CONSTANT_TYPES[name.removeprefix("value_").removesuffix("s")])
    return Call(_identity, (value,), {})


@dataclass(frozen=True)
class _Operator:
    versions: Sequence[int]
    bind: Callable[[Values, Values, Shape], Call]


def _linear(function: Callable[..., Any]) -> tuple[_Operator, ...]:
    return (
        _Operator((10,), partial(_per_tensor, function)),
        _Operator((13, 19, 21, 23, 24, 25, 28), partial(_as_it_is, function)),
    )


_OPERATORS = {
    "Resize": (_Operator((10,), _legacy_resize), _Operator((11, 13, 18, 19), _resize)),
    "Upsample": (_Operator((7, 9), _legacy_resize),),
    "QuantizeLinear": _linear(hp.quantize_linear),
    "DequantizeLinear": _linear(hp.dequantize_linear),
    "DynamicQuantizeLinear": (_Operator((11,), partial(_as_it_is, hp.dynamic_quantize_linear)),),
    f"{MICROSOFT}.QuantizeLinear": (_Operator((1,), partial(_as_it_is, hp.quantize_linear)),),
    f"{MICROSOFT}.DequantizeLinear": (_Operator((1,), partial(_as_it_is, hp.dequantize_linear)),),
    f"{OPENVINO}.FakeQuantize": (_Operator((1,), partial(_as_it_is, hp.fake_quantize)),),
    # Its versions differ only in their types and attributes, which the schema gives.
    "Constant": (_Operator(range(1, onnx.defs.onnx_opset_version() + 1), _constant),),
}


def check_supported(nodes: Sequence[onnx.NodeProto]) -> None:
    """Names every operator that the table lacks."""
    unknown = {full_name(node) for node in nodes} - _OPERATORS.keys()
    if unknown:
        raise ValueError(
            f"unsupported operator{'s' * (len(unknown) > 1)} {', '.join(sorted(unknown))}; "
            f"halfpixel runs {', '.join(_OPERATORS)}"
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
        self.op_type = node.op_type
        self.opset = opset
        version = self._schema.since_version
        self.label = f"{full_name(node)}-{version}" + (f" {node.name!r}" if node.name else "")
        self.inputs = list(node.input)
        self.outputs = list(node.output)
        found = [entry for entry in _OPERATORS[full_name(node)] if version in entry.versions]
        if not found:
            raise ValueError(
                f"{self.label} (opset {opset}) is "
                + ("deprecated by ONNX" if self._schema.deprecated else "not supported")
            )
        self._operator = found[0]
        self._check_counts()
        self.attributes = self._read_attributes(node)

    @staticmethod
    def newest_opset(node: onnx.NodeProto) -> int:
        check_supported([node])
        return _OPERATORS[full_name(node)][-1].versions[-1]

    def bind(self, values: Mapping[str, Array], output_shape: Shape = None) -> Call:
        """`values` holds the tensors by their names in the graph."""
        return self._operator.bind(self.operands(values), self.attributes, output_shape)

    def operands(self, values: Mapping[str, Array]) -> dict[str, Array]:
        """The node's inputs, by their names in the schema."""
        inputs = {}
        for formal, name in zip(self._schema.inputs, self.inputs, strict=False):
            if name:
                actual = type_name(element_type(values[name]))
                if f"tensor({actual})" not in formal.types:
                    allowed = sorted(kind.removeprefix("tensor(")[:-1] for kind in formal.types)
                    raise TypeError(f"{formal.name} has type {actual}; use {', '.join(allowed)}")
                inputs[formal.name] = values[name]
        return inputs

    def _check_counts(self) -> None:
        schema = self._schema
        for kind, count, least, most in (
            ("inputs", len(self.inputs), schema.min_input, schema.max_input),
            ("outputs", len(self.outputs), schema.min_output, schema.max_output),
        ):
            if not least <= count <= most:
                wanted = least if least == most else f"{least} to {most}"
                raise ValueError(f"{self.label} has {count} {kind}; it takes {wanted}")
        # Exporters leave out Resize-11's roi and scales although its schema requires them.
        required = 1 if schema.name in ("Resize", "Upsample") else schema.min_input
        for formal, name in zip(schema.inputs[:required], self.inputs, strict=False):
            if not name:
                raise ValueError(f"{self.label} lacks its input {formal.name}")

    def _read_attributes(self, node: onnx.NodeProto) -> Values:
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
