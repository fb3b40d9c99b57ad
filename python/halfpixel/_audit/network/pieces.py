"""A model's main graph as pieces that run in order: units, other nodes with rules, and the rest."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import onnx

from halfpixel._audit.unexamined import is_resampler
from halfpixel._model.graphs import names_read
from halfpixel._model.inference import read_tensor
from halfpixel._onnx.nodes import CONSTANT
from halfpixel._onnx.steps import Step, Wiring
from halfpixel._onnx.tensors import Array, declared_shape, sparse_to_array
from halfpixel._onnx.units import ACTIVATIONS, DEQUANTIZER, QUANTIZER
from halfpixel._schemas import SCHEMAS

Values = Mapping[str, Any]  # Arrays, but for a sequence or an absent optional.


class Constants(Mapping[str, Array]):
    """Each is made when it is first asked for."""

    def __init__(self) -> None:
        self._makers: dict[str, Callable[[], Array]] = {}

    def define(self, name: str, make: Callable[[], Array]) -> None:
        self._makers[name] = cache(make)

    def __getitem__(self, name: str) -> Array:
        return self._makers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


@dataclass(eq=False)
class Piece:
    nodes: dict[int, onnx.NodeProto]  # By their positions in the graph, in order.
    position: int  # Of its operator's node.
    reads: list[str]
    writes: list[str]
    step: Step | None  # None if halfpixel has no rules for it.
    # Its floats lie between quantizers. No integer kernel has them, and a tap would stop a fusion.
    is_inner: bool = False
    spent: list[str] = field(default_factory=list)  # The tensors that no later piece reads.
    changes: Mapping[str, Any] = field(default_factory=dict)  # Attributes in place of its node's.

    @property
    def node(self) -> onnx.NodeProto:
        return self.nodes[self.position]

    @property
    def name(self) -> str:
        return str(self.node.name or self.node.output[0])

    @property
    def operator(self) -> str:
        return self.step.unit.middle.operator if self.step else str(self.node.op_type)

    @property
    def is_layer(self) -> bool:
        return self.step is not None and SCHEMAS[self.operator].is_layer

    @property
    def is_unit(self) -> bool:
        return len(self.nodes) > 1

    def restated(self, changes: Mapping[str, Any]) -> "Piece":
        return replace(self, changes=changes)


def _has_float_data(step: Step) -> bool:
    """Whether it is a layer that lacks a DequantizeLinear, and does more than move its data."""
    schema = SCHEMAS[step.unit.middle.operator]
    is_bare = bool(step.sources.keys() - step.unit.dequantizers.keys())
    moves = schema.takes_codes and len(step.nodes) == 1
    return schema.is_layer and bool(schema.unit_of) and is_bare and not moves


class Network:
    def __init__(self, model: onnx.ModelProto, folder: Path) -> None:
        """`folder` holds the model's external data."""
        self.model, self.folder = model, folder
        graph = model.graph
        self.outputs = [info.name for info in graph.output]
        self.constants = Constants()
        for tensor in graph.initializer:
            self.constants.define(tensor.name, partial(read_tensor, tensor, folder))
        for sparse in graph.sparse_initializer:
            self.constants.define(sparse.values.name, partial(sparse_to_array, sparse))
        for node in graph.node:
            if node.op_type == CONSTANT and [it.name for it in node.attribute] == ["value"]:
                value = node.attribute[0].t
                self.constants.define(node.output[0], partial(read_tensor, value, folder))
        self._declared = {it.name: declared_shape(it) for it in (*graph.value_info, *graph.output)}
        self._positions = {name: i for i, node in enumerate(graph.node) for name in node.output}
        self.names = {*self._positions, *self.constants, *(it.name for it in graph.input)} - {""}
        self._wiring = Wiring.of_model(model)
        self.fixed: list[Piece] = []  # They read only constants, which their results join.
        self.pieces: list[Piece] = []
        fixed = set(self.constants)
        for piece in self._needed_pieces():
            # A runtime folds a Resize of constants by its own rules, so that is followed too.
            is_fixed = fixed.issuperset(piece.reads) and not is_resampler(piece.node)
            fixed.update(piece.writes if is_fixed else ())
            (self.fixed if is_fixed else self.pieces).append(piece)
        self._mark_inner()
        for piece in self.pieces:
            piece.reads = [name for name in piece.reads if name not in fixed]
        self._mark_spent()

    def declared_shape(self, piece: Piece) -> list[int] | None:
        return self._declared.get(piece.node.output[0])

    @cached_property
    def readers(self) -> Mapping[str, Sequence[onnx.NodeProto]]:
        found = defaultdict(list)
        for node in self.model.graph.node:
            for name in names_read([node]):
                found[name].append(node)
        return found

    def feeding(self, tensors: Iterable[str]) -> list[Piece]:
        """The pieces that they depend on, and those that read only constants."""
        needed, found = set(tensors), []
        for piece in reversed(self.pieces):
            if needed.intersection(piece.writes):
                needed.update(piece.reads)
                found.append(piece)
        return [*self.fixed, *reversed(found)]

    def with_its_data(self) -> onnx.ModelProto:
        """The model, with nothing external."""
        model = copy.deepcopy(self.model)
        onnx.load_external_data_for_model(model, str(self.folder))
        return model

    def _step_for(self, name: str) -> Step | None:
        if name not in self._wiring.writers:
            return None
        try:
            step = self._wiring.step_for(name, self.constants)
        except (TypeError, ValueError):  # A quantizer is not valid, which its own piece shows.
            step = self._wiring.alone(name)
        if _has_float_data(step):
            step = self._wiring.alone(name)
        return None if _has_float_data(step) else step

    def _needed_pieces(self) -> list[Piece]:
        nodes, needed, pieces = self.model.graph.node, set(self.outputs), []
        for position in reversed(range(len(nodes))):
            for name in reversed(nodes[position].output):
                if name not in needed or name in self.constants:
                    continue
                if step := self._step_for(name):
                    places = sorted(self._positions[each.outputs[0]] for each in step.nodes)
                    middle = self._positions[step.unit.middle.outputs[0]]
                    reads, writes = step.reads, list(filter(None, step.outputs))
                else:
                    places, middle = [position], position
                    reads = sorted(names_read([nodes[position]]) & self.names)
                    writes = [each for each in nodes[position].output if each in needed]
                pieces.append(Piece({it: nodes[it] for it in places}, middle, reads, writes, step))
                needed.difference_update(writes)
                needed.update(reads)
        return pieces[::-1]

    def _is_only_quantized(self, name: str) -> bool:
        return name not in self.outputs and all(
            node.op_type == QUANTIZER
            or (node.op_type in ACTIVATIONS and self._is_only_quantized(node.output[0]))
            for node in self.readers[name]
        )

    def _mark_inner(self) -> None:
        inner: set[str] = set()
        for piece in (*self.fixed, *self.pieces):
            lies_between = not inner.isdisjoint(piece.reads) and piece.operator != QUANTIZER
            if piece.operator == DEQUANTIZER or (
                lies_between and all(map(self._is_only_quantized, piece.writes))
            ):
                piece.is_inner = True
                inner.update(piece.writes)

    def _mark_spent(self) -> None:
        last = {name: piece for piece in self.pieces for name in (*piece.writes, *piece.reads)}
        for name, piece in last.items():
            if name not in self.outputs:
                piece.spent.append(name)
