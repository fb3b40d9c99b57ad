"""Checks a model's graph once, then runs its nodes in order."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx

from halfpixel._native import Convention, as_ndarray
from halfpixel._onnx.building import model_of_nodes
from halfpixel._onnx.nodes import CONSTANT, Node, check_supported
from halfpixel._onnx.schemas import domain_name
from halfpixel._onnx.tensors import (
    Array,
    check_declaration,
    declared_shape,
    sparse_to_array,
    to_array,
)
from halfpixel._operation import Operation

Inputs = Mapping[str, Any] | Sequence[Any] | Array


def _input_array(name: str, value: object) -> Array:
    if isinstance(value, onnx.TensorProto):
        return to_array(value)
    if hasattr(value, "__dlpack__"):
        return np.asarray(as_ndarray("input", name, value))
    return np.asarray(value)


def _opset(model: onnx.ModelProto, domain: str) -> int:
    for opset in model.opset_import:
        if domain_name(opset.domain) == domain:
            return int(opset.version)
    raise ValueError(f"the model imports no opset of the {domain or 'standard'} domain")


def model_of_node(
    node: onnx.NodeProto,
    opset: int | None = None,
    outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
) -> onnx.ModelProto:
    """At `opset`, or else at its operator's newest version."""
    inputs = [onnx.ValueInfoProto(name=name) for name in node.input if name]
    outputs = [onnx.ValueInfoProto(name=name) for name in node.output]
    for output, (dtype, shape) in zip(outputs, outputs_info or (), strict=False):
        element_type = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        output.type.CopyFrom(onnx.helper.make_tensor_type_proto(element_type, shape))
    opsets = {domain_name(node.domain): opset or Node.newest_opset(node)}
    return model_of_nodes([node], opsets, inputs, outputs)


def reason_of(error: Exception) -> str:
    """Without the name of the function that raised it."""
    return re.sub(r"^\w+: ", "", str(error))


@contextmanager
def _blaming(node: Node) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{node.label}: {reason_of(error)}") from error


class Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        graph = model.graph
        if not graph.output:
            raise ValueError("the model has no outputs")
        check_supported(graph.node)
        nodes = [Node(node, _opset(model, domain_name(node.domain))) for node in graph.node]
        self._initializers = {tensor.name: to_array(tensor) for tensor in graph.initializer}
        for sparse in graph.sparse_initializer:
            self._initializers[sparse.values.name] = sparse_to_array(sparse)
        self.input_names = [info.name for info in graph.input]
        self.required_names = [name for name in self.input_names if name not in self._initializers]
        self.output_names = [info.name for info in graph.output]
        self._declarations = {
            info.name: info
            for info in (*graph.value_info, *graph.output, *graph.input)
            if info.HasField("type")
        }
        self._check_order(nodes)
        self.nodes = [node for node in nodes if node.operator != CONSTANT]
        self.constants = {}  # The outputs of the Constant nodes.
        for node in nodes:
            if node.operator == CONSTANT:
                with _blaming(node):
                    value = node.constant()
                self.constants[node.outputs[0]] = self._checked(node.outputs[0], value)

    def run(
        self, inputs: Inputs, threads: int | None = None, like: Convention | None = None
    ) -> list[Array]:
        values = self.starting_values(inputs)
        last_reader = {name: node for node in self.nodes for name in node.inputs if name}
        fresh = {name for node in self.nodes for name in node.outputs}
        for node in self.nodes:
            self._run_node(node, values, threads, like)
            for name in set(node.inputs).difference(self.output_names):
                if last_reader.get(name) is node:
                    del values[name]
        # A caller who writes to an output must not change a constant, or their own input.
        return [
            values[name] if name in fresh else values[name].copy() for name in self.output_names
        ]

    def all_values(self, inputs: Inputs, threads: int | None = None) -> dict[str, Array]:
        """The answer for every tensor, by name."""
        values = self.starting_values(inputs)
        for node in self.nodes:
            self._run_node(node, values, threads, None)
        return values

    def _run_node(
        self, node: Node, values: dict[str, Array], threads: int | None, like: Convention | None
    ) -> None:
        """Adds the node's outputs to `values`."""
        with _blaming(node):
            results = self.operation(node, values).run(threads, like)
        for name, result in zip(node.outputs, results, strict=True):
            values[name] = self._checked(name, result)

    def declared(self, name: str) -> tuple[np.dtype[Any] | None, list[int] | None]:
        """The type and shape that the model gives a tensor, where it does."""
        info = self._declarations.get(name, onnx.ValueInfoProto())
        code = info.type.tensor_type.elem_type
        known = code in onnx.helper.get_all_tensor_dtypes()
        return onnx.helper.tensor_dtype_to_np_dtype(code) if known else None, declared_shape(info)

    def operation(self, node: Node, values: Mapping[str, Array]) -> Operation:
        """With the output shape that the model declares (R2)."""
        info = self._declarations.get(node.outputs[0])
        return node.operation(values, None if info is None else declared_shape(info))

    def starting_values(self, inputs: Inputs) -> dict[str, Array]:
        """The constants and the checked inputs, by name."""
        given = self.by_name(inputs)
        for name in given:
            if name not in self.input_names:
                raise ValueError(f"the model has no input {name!r}; it has {self.input_names}")
        for name in self.required_names:
            if name not in given:
                raise ValueError(
                    f"input {name!r} is missing; the model needs {self.required_names}"
                )
        return (
            self._initializers
            | self.constants
            | {
                name: self._checked(name, _input_array(name, value))
                for name, value in given.items()
            }
        )

    def by_name(self, inputs: Inputs) -> Mapping[str, Any]:
        if isinstance(inputs, Mapping):
            return inputs
        listed = inputs if isinstance(inputs, Sequence) else [inputs]
        for names in (self.required_names, self.input_names):
            if len(listed) == len(names):
                return dict(zip(names, listed, strict=True))
        raise ValueError(f"the model takes the inputs {self.required_names}, but got {len(listed)}")

    def _checked(self, name: str, array: Array) -> Array:
        if name in self._declarations:
            check_declaration(self._declarations[name], array)
        return array

    def _check_order(self, nodes: Sequence[Node]) -> None:
        defined = {*self.input_names, *self._initializers}
        for node in nodes:
            for name in node.inputs:
                if name and name not in defined:
                    raise ValueError(f"{node.label} reads {name!r}, which nothing before it gives")
            for name in node.outputs:
                if name in defined:
                    raise ValueError(f"{node.label} writes {name!r}, which already has a value")
                defined.add(name)
        for name in self.output_names:
            if name not in defined:
                raise ValueError(f"nothing in the model gives its output {name!r}")
