"""A case: one small model, its inputs, and the answer."""

from collections.abc import Mapping
from dataclasses import dataclass

import onnx

from halfpixel._conventions import Like, convention
from halfpixel._onnx.graph import Graph, Inputs
from halfpixel._onnx.judging import Run
from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array
from halfpixel._suite.models import Operation


@dataclass(frozen=True, eq=False)
class Case(Operation):
    name: str
    model: onnx.ModelProto
    inputs: Mapping[str, Array]  # In the model's order, as is `expected`.
    expected: Mapping[str, Array]
    features: tuple[str, ...]  # Such as "Resize: mode linear".
    rules: tuple[str, ...]
    left_open: tuple[str, ...]  # What ONNX's text does not decide here.

    def call(self) -> Call:
        """The operation as one call of the Python API."""
        run = Run(Graph(self.model), self.inputs, threads=1)
        return run.unit(run.graph.output_names[0])[1]

    def answer(self, like: Like | None = None) -> dict[str, Array]:
        return answer(self.model, self.inputs, like)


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
            nodes, call = run.unit(name)
            if chosen is None and len(nodes) == 1:
                values[name] = run.values[name]
            else:
                values.update(zip(nodes[-1].outputs, call.run(threads, chosen), strict=True))
    return {name: values[name] for name in run.graph.output_names}
