"""A case: one small model, its inputs, and the answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import onnx

from halfpixel import _native
from halfpixel._conventions import Like, convention
from halfpixel._onnx.building import model_of
from halfpixel._onnx.graph import Graph, Inputs
from halfpixel._onnx.judging import Run
from halfpixel._onnx.tensors import Array
from halfpixel._operation import Operation


@dataclass(frozen=True, eq=False, kw_only=True)
class Case(Operation):
    name: str
    model: onnx.ModelProto
    inputs: Mapping[str, Array]  # In the model's order, as is `expected`.
    expected: Mapping[str, Array]
    features: tuple[str, ...]  # Such as "Resize: mode linear".
    rules: tuple[str, ...]
    left_open: tuple[str, ...]  # What ONNX's text does not decide here.
    data_set: Path | None = None  # The folder of its inputs, if it was read from one.
    is_users: bool = False  # Its model is the user's own, and none of the suite's.

    @property
    def first_expected(self) -> Array:
        return np.asarray(next(iter(self.expected.values())))

    def answer(self, like: Like | None = None) -> dict[str, Array]:
        return answer(self.model, self.inputs, like)

    def with_bits_of(self, design: _native.Convention) -> "Case":
        """Raises ValueError or TypeError where that does not model it."""
        run = Run(Graph(self.model), self.inputs, 1, design)
        return replace(self, expected={name: run.values[name] for name in self.expected})


@dataclass(frozen=True)
class Skipped:
    """A case of a folder that cannot be run."""

    name: str
    operators: tuple[str, ...]  # Those of halfpixel's that it has.
    reason: str


def _case(
    operation: Operation,
    traits: tuple[list[str], ...],
    name: str,
    model: onnx.ModelProto,
    inputs: Mapping[str, Array],
    expected: Mapping[str, Array],
) -> Case:
    features, rules, left_open = map(tuple, traits)
    return Case(
        **vars(operation),
        name=name,
        model=model,
        inputs=inputs,
        expected=expected,
        features=features,
        rules=rules,
        left_open=left_open,
    )


def case_of_operation(operation: Operation, name: str) -> Case:
    traits = _, _, left_open = _native.traits(operation.native())
    expected = dict(zip(operation.schema.outputs, operation.run(threads=1), strict=True))
    # A declared length would settle the doubt, or make a runtime refuse the model.
    model, inputs = model_of(operation, name, expected, "output-length" not in left_open)
    return _case(operation, traits, name, model, inputs, expected)


def _operation_of(run: Run, output: str) -> Operation:
    """That which gives a tensor, with the answers of earlier nodes as its operands."""
    step = run.step_for(output)
    parameters = set(step.parameters)
    written = {name for node in run.graph.nodes for name in node.outputs}
    delivery = "initializer"
    if parameters.intersection(run.graph.required_names):
        delivery = "input"
    elif parameters & {*written, *run.graph.constants}:
        delivery = "constant"
    return replace(run.operation(step), delivery=delivery)


def case_of(model: onnx.ModelProto, inputs: Inputs, name: str = "") -> Case:
    """For any model that the backend runs. The operation is that of its first output."""
    graph = Graph(model)
    given = graph.by_name(inputs)
    run = Run(graph, given, threads=1)
    operation = _operation_of(run, graph.output_names[0])
    arrays = {key: run.values[key] for key in graph.input_names if key in given}
    traits = _native.traits(operation.native())
    return _case(operation, traits, name, model, arrays, outputs_of(run, threads=1))


def answer(
    model: onnx.ModelProto, inputs: Inputs, like: Like | None = None, threads: int | None = None
) -> dict[str, Array]:
    """The outputs that `explain` calls exact: the backend's, but for a unit of R8."""
    return outputs_of(Run(Graph(model), inputs, threads), like, threads)


def outputs_of(run: Run, like: Like | None = None, threads: int | None = None) -> dict[str, Array]:
    """Nodes before those that are judged give the answer, whatever `like` is."""
    chosen = None if like is None else convention(like)
    values = {}
    for name in run.graph.output_names:
        if name not in values:
            step = run.step_for(name)
            if chosen is None and (len(step.nodes) == 1 or run.graph.is_network):
                values[name] = run.values[name]
            else:
                results = run.operation(step).run(threads, chosen)
                values.update(zip(step.outputs, results, strict=False))
    return {name: values[name] for name in run.graph.output_names}
