"""How each tensor of a graph comes about: from a node, or from a unit as one operation."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import onnx

from halfpixel._onnx.nodes import CONSTANT, Node
from halfpixel._onnx.schemas import domain_name
from halfpixel._onnx.tensors import Array
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER, Unit, can_join, joined, unit_ending_in
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

Values = Mapping[str, Array]


def _on_stand_in(node: Node, values: Values) -> Operation:
    """For a node whose data need not exist. It is then of the type that its parameters suggest."""
    if node.inputs[0] in values:
        return node.operation(values)
    parameters = [values[name] for name in node.inputs[1:] if name]
    dtype: np.typing.DTypeLike = np.float32
    if (
        node.operator == QUANTIZER
        and parameters[0].dtype.kind in "fV"
        and parameters[0].itemsize > 1
    ):
        dtype = parameters[0].dtype
    elif node.operator == DEQUANTIZER:
        dtype = parameters[1].dtype if parameters[1:] else np.uint8
    return node.operation({**values, node.inputs[0]: np.zeros((), dtype)})


@dataclass(frozen=True, eq=False)
class Step:
    unit: Unit[Node]  # A node on its own is one with nothing around it.
    outputs: Sequence[str]
    part: int = 0  # Which of a Split's outputs it gives.

    @property
    def nodes(self) -> list[Node]:
        return list(dict.fromkeys(self.unit.members))

    @cached_property
    def sources(self) -> dict[str, str]:
        """The tensor of the graph that each data operand is."""
        middle, before = self.unit.middle, self.unit.dequantizers
        return {
            formal: before[formal].inputs[0] if formal in before else name
            for formal, name in middle.sources.items()
            if SCHEMAS[middle.operator].role_of(formal) == "data"
        }

    @property
    def source(self) -> str:
        return next(iter(self.sources.values()))

    @cached_property
    def parameters(self) -> list[str]:
        """All else that it reads. A tensor may be data too."""
        middle, before = self.unit.middle, self.unit.dequantizers
        names = [name for node in self.nodes if node is not middle for name in node.inputs[1:]]
        for formal, name in middle.sources.items():
            if formal not in self.sources:
                names.append(before[formal].inputs[0] if formal in before else name)
        return list(filter(None, names))

    @cached_property
    def reads(self) -> list[str]:
        return list(dict.fromkeys([*self.sources.values(), *self.parameters]))

    def operation(self, values: Values, declared_shape: Sequence[int] | None = None) -> Operation:
        """`values` needs only what it reads. `declared_shape` is that of the middle's output."""
        unit = self.unit
        own = {name: values[name] for name in self.reads}
        codes = {node.outputs[0]: own[node.inputs[0]] for node in unit.dequantizers.values()}
        middle = unit.middle.operation(codes | own, declared_shape)
        if middle.operator == "Split":
            part = {"output": self.part, "outputs": len(unit.middle.outputs)}
            middle = replace(middle, attributes={**middle.attributes, **part})
        if len(unit.members) == 1:
            return middle
        return joined(
            Unit(
                {name: node.operation(own) for name, node in unit.dequantizers.items()},
                middle,
                _on_stand_in(unit.quantizer, own) if unit.quantizer else None,
                [_on_stand_in(node, own) for node in unit.activations],
            )
        )


class Wiring:
    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.writers = {name: node for node in nodes for name in node.outputs if name}

    @staticmethod
    def of_model(model: onnx.ModelProto) -> "Wiring":
        """Of those of its nodes that halfpixel runs."""
        opsets = {domain_name(each.domain): each.version for each in model.opset_import}
        nodes = []
        for node in model.graph.node:
            with suppress(TypeError, ValueError):
                nodes.append(Node(node, opsets.get(domain_name(node.domain), 0)))
        return Wiring([node for node in nodes if node.operator != CONSTANT])

    def alone(self, tensor: str) -> Step:
        """The node that writes it, with no unit around it."""
        return self._step(Unit({}, self.writers[tensor]), tensor)

    def step_for(self, tensor: str, known: Values | None) -> Step:
        """A Resize is a unit only by quantizers whose parameters are `known`; with None, never."""
        node = self.writers[tensor]
        unit = unit_ending_in(node, lambda it, index: self.writers.get(it.inputs[index]))
        if unit and not SCHEMAS[unit.middle.operator].is_layer:
            unit = None if known is None else _of_resize(unit, known)
        return self._step(unit or Unit({}, node), tensor)

    def _step(self, unit: Unit[Node], tensor: str) -> Step:
        if unit.middle.operator != "Split":
            return Step(unit, self.writers[tensor].outputs)
        after = [*unit.activations, *filter(None, [unit.quantizer])]
        return Step(
            unit, [tensor], unit.middle.outputs.index(after[0].inputs[0] if after else tensor)
        )

    def steps_for(self, tensors: Iterable[str], known: Values | None) -> list[Step]:
        """Those that the tensors need, in an order in which they can run."""
        needed, steps = set(tensors), []
        for node in reversed(self.nodes):
            for name in reversed(node.outputs):
                if name in needed:
                    steps.append(step := self.step_for(name, known))
                    needed.difference_update(step.outputs)
                    needed.update(step.reads)
        return steps[::-1]


def _of_resize(unit: Unit[Node], known: Values) -> Unit[Node] | None:
    def joins(node: Node | None) -> bool:
        if node is None or not all(name in known for name in node.inputs[1:] if name):
            return False
        return can_join(_on_stand_in(node, {it: known[it] for it in node.inputs if it in known}))

    before = {name: node for name, node in unit.dequantizers.items() if joins(node)}
    return replace(unit, dequantizers=before) if joins(unit.quantizer) else None
