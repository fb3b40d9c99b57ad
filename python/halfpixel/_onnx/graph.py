"""Checks a model's graph once, then runs its steps in order."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import onnx

from halfpixel._native import Convention, Plan, as_ndarray
from halfpixel._observed import is_text
from halfpixel._onnx.building import model_of_nodes
from halfpixel._onnx.nodes import CONSTANT, Node, check_supported
from halfpixel._onnx.schemas import domain_name
from halfpixel._onnx.steps import Step, Wiring
from halfpixel._onnx.tensors import (
    Array,
    check_declaration,
    declared_shape,
    sparse_to_array,
    to_array,
)
from halfpixel._onnx.units import DEQUANTIZER, Unit
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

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


def _is_float(dtype: np.dtype[Any] | None) -> bool:
    return dtype is not None and "float" in dtype.name


_Kept = tuple[Convention | None, Plan | None, list[Array] | None]
_NOTHING_KEPT: _Kept = (None, None, None)


@dataclass
class _Stage:
    """A step, and what its last run left for the next."""

    step: Step
    data: list[str]
    spent: list[str]  # The tensors that no later step reads.
    is_fixed: bool  # It reads only constants, so its results are kept.
    keeps_plan: bool  # All but its data is constant.
    kept: _Kept = _NOTHING_KEPT  # One value, so that threads replace it whole.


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
        self.wiring = Wiring(self.nodes)
        self.is_network = any(SCHEMAS[node.operator].is_layer for node in self.nodes)
        self._fixed = {*self._initializers, *self.constants}  # They are the same in every run.
        self._stages = self._staged()

    def run(
        self,
        inputs: Inputs,
        threads: int | None = None,
        like: Convention | None = None,
        seen: Callable[[str, Array], None] | None = None,
    ) -> list[Array]:
        """`seen` is given each quantized tensor that the run makes."""
        values = self._evaluate(inputs, threads, like, seen, keeps_all=False)
        # A caller who writes to an output must not change a constant, or their own input.
        is_fresh = self.wiring.writers.keys() - self._fixed
        order: Literal["C", "K"] = "C" if self.is_network else "K"
        return [
            np.array(values[name], order=order, copy=None if name in is_fresh else True)
            for name in self.output_names
        ]

    def all_values(self, inputs: Inputs, threads: int | None = None) -> dict[str, Array]:
        """The answer for every tensor, by name, but for the floats inside a network's units."""
        return self._evaluate(inputs, threads, None, None, keeps_all=True)

    def operation(self, step: Step, values: Mapping[str, Array]) -> Operation:
        """With the output shape that the model declares (R2)."""
        info = self._declarations.get(step.unit.middle.outputs[0])
        return step.operation(values, None if info is None else declared_shape(info))

    def _staged(self) -> list[_Stage]:
        """A network runs unit by unit (I2). Any other graph runs node by node."""
        if self.is_network:
            steps = self.wiring.steps_for(self.output_names, self._initializers | self.constants)
            self._refuse_floats(steps)
        else:
            steps = [Step(Unit({}, node), node.outputs) for node in self.nodes]
        last_reader = {name: step for step in steps for name in step.reads}
        stages = []
        for step in steps:
            if is_fixed := self.is_network and self._fixed.issuperset(step.reads):
                self._fixed.update(step.outputs)
            spent = [
                it for it in step.reads if last_reader[it] is step and it not in self.output_names
            ]
            keeps_plan = self._fixed.issuperset(step.parameters)
            stages.append(_Stage(step, list(step.sources.values()), spent, is_fixed, keeps_plan))
        return stages

    def _refuse_floats(self, steps: Sequence[Step]) -> None:
        """Names each operator that is in no unit, and is not known to move integers."""
        floats = {name for name in self._declarations if _is_float(self.declared(name)[0])}
        alone = []
        for step in steps:
            middle, schema = step.unit.middle, SCHEMAS[step.unit.middle.operator]
            if middle.operator == DEQUANTIZER or (
                step.unit.dequantizers and not step.unit.quantizer
            ):
                floats.update(step.outputs)
            outside = step.sources.keys() - step.unit.dequantizers.keys()
            moves_codes = schema.takes_codes and floats.isdisjoint(step.sources.values())
            if schema.is_layer and schema.unit_of and outside and not moves_codes:
                alone.append(middle)
        if alone:
            names = ", ".join(sorted({node.operator for node in alone}))
            raise ValueError(
                f"unsupported operator {names}: {alone[0].label} is in no quantized "
                "unit, which has a DequantizeLinear on each data input"
            )

    def _evaluate(
        self,
        inputs: Inputs,
        threads: int | None,
        like: Convention | None,
        seen: Callable[[str, Array], None] | None,
        keeps_all: bool,
    ) -> dict[str, Array]:
        values = self.starting_values(inputs)
        may_keep = self._fixed.isdisjoint(self.by_name(inputs))
        for stage in self._stages:
            kept_like, plan, results = stage.kept if may_keep else _NOTHING_KEPT
            if kept_like is not like:
                plan = results = None
            if plan is not None:
                results = plan.run([values[name] for name in stage.data], threads)
            if results is None:
                results = self._run_afresh(stage, values, threads, like, may_keep)
            for name, result in zip(stage.step.outputs, results, strict=False):
                values[name] = result
                if seen and (result.itemsize == 1 or result.dtype.kind in "iu"):
                    seen(name, result)
            for name in () if keeps_all else stage.spent:
                del values[name]
        return values

    def _run_afresh(
        self,
        stage: _Stage,
        values: Mapping[str, Array],
        threads: int | None,
        like: Convention | None,
        may_keep: bool,
    ) -> list[Array]:
        with _blaming(stage.step.unit.middle):
            operation, plan = self.operation(stage.step, values), None
            if not is_text(operation.data.dtype):
                plan = Plan(operation.native(), like)
            results = plan and plan.run([values[name] for name in stage.data], threads)
            results = results or operation.run(threads, like)
        for name, result in zip(stage.step.outputs, results, strict=False):
            self._checked(name, result)
        if may_keep and stage.is_fixed:
            stage.kept = like, None, results
        elif may_keep and stage.keeps_plan:
            stage.kept = like, plan, None
        return results

    def declared(self, name: str) -> tuple[np.dtype[Any] | None, list[int] | None]:
        """The type and shape that the model gives a tensor, where it does."""
        info = self._declarations.get(name, onnx.ValueInfoProto())
        code = info.type.tensor_type.elem_type
        known = code in onnx.helper.get_all_tensor_dtypes()
        return onnx.helper.tensor_dtype_to_np_dtype(code) if known else None, declared_shape(info)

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
            for name in filter(None, node.outputs):
                if name in defined:
                    raise ValueError(f"{node.label} writes {name!r}, which already has a value")
                defined.add(name)
        for name in self.output_names:
            if name not in defined:
                raise ValueError(f"nothing in the model gives its output {name!r}")
