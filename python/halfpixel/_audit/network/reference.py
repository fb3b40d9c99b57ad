"""The reference run: the answer wherever there are rules, and plain ONNX Runtime elsewhere."""

import copy
from collections import ChainMap
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._audit.disagreement import output_of
from halfpixel._audit.gaps import Obstacle
from halfpixel._audit.network.pieces import Network, Piece, Values
from halfpixel._audit.tapping import plain_session, run_session
from halfpixel._model.editing import set_attributes
from halfpixel._model.graphs import names_read
from halfpixel._native import Convention
from halfpixel._onnx.building import OLDEST_IR_VERSION
from halfpixel._onnx.tensors import element_type
from halfpixel._onnx.units import DEQUANTIZER
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS
from halfpixel.runtimes._codes import is_foreign

_WIDEST_CODE = 2  # In bytes.


class Stuck(Obstacle):
    """The reference run cannot pass a piece."""

    def __init__(self, piece: Piece, reason: str) -> None:
        remedy = "audit the parts of the model before and after that node apart"
        super().__init__(f"the reference run stops at {piece.name}: {reason}", remedy)
        self.piece = piece


def _declaration(name: str, value: Any) -> onnx.ValueInfoProto:
    if isinstance(value, list):
        code = element_type(value[0]) if value else onnx.TensorProto.FLOAT
        return helper.make_tensor_sequence_value_info(name, code, None)
    return helper.make_tensor_value_info(name, element_type(value), None)


def _has_rules(operation: Operation) -> bool:
    """A layer with no quantizers has them only for codes, and not for floats or a shape."""
    if operation.schema.is_layer and operation.schema.takes_codes:
        return operation.data.dtype.kind in "iu" and operation.data.itemsize <= _WIDEST_CODE
    return True


class Reference:
    def __init__(self, network: Network, against: Convention | None = None) -> None:
        """With `against`, it has that source's bits wherever those are modelled."""
        self.network, self.against = network, against
        self.steps: dict[str, float] = {}  # Of each output that a DequantizeLinear gives.
        self._sessions: dict[tuple[object, ...], Any] = {}
        for piece in network.fixed:
            for name in piece.writes:
                network.constants.define(name, partial(self._constant, piece, name))

    def _constant(self, piece: Piece, name: str) -> Any:
        return self.run(piece, {})[name]

    def _scope(self, values: Values) -> Values:
        maps = cast(list[MutableMapping[str, Any]], [values, self.network.constants])
        return ChainMap(*maps)

    def operation(self, piece: Piece, values: Values) -> Operation | None:
        """None where halfpixel has no rules for it, with these types and values."""
        if piece.step is None:
            return None
        declared = None if piece.changes else self.network.declared_shape(piece)
        for shape in (declared, None):  # A stated shape may be that of the export.
            with suppress(TypeError, ValueError):
                found = piece.step.operation(self._scope(values), shape)
                found = replace(found, attributes={**found.attributes, **piece.changes})
                if piece.is_unit or _has_rules(found):
                    found.output()
                    return found
        return None

    def run(self, piece: Piece, values: Values) -> dict[str, Any]:
        if (operation := self.operation(piece, values)) is None or piece.step is None:
            return self._run_elsewhere(piece, values)
        if piece.operator == DEQUANTIZER and operation.parameters[0].size == 1:
            self.steps[piece.writes[0]] = abs(float(operation.parameters[0].item()))
        if self.against and len(SCHEMAS[operation.operator].outputs) == 1:
            with suppress(TypeError, ValueError):
                return {piece.writes[0]: output_of(operation, self.against)}
        try:
            results = zip(piece.step.outputs, operation.run(), strict=False)
        except (TypeError, ValueError) as error:
            raise Stuck(piece, str(error)) from error
        return {name: result for name, result in results if name}

    def outputs(
        self,
        values: Values,
        pieces: Sequence[Piece] | None = None,
        seen: Callable[[Piece, Values], None] | None = None,
    ) -> dict[str, Any]:
        """After `pieces`, which by default are all. `seen` is given each one's results."""
        live = dict(values)
        for piece in self.network.pieces if pieces is None else pieces:
            results = self.run(piece, live)
            if seen:
                seen(piece, results)
            advance(live, piece, results)
        return self.final(live)

    def final(self, values: Values) -> dict[str, Any]:
        scope = self._scope(values)
        return {name: scope[name] for name in self.network.outputs if name in scope}

    def _run_elsewhere(self, piece: Piece, values: Values) -> dict[str, Any]:
        scope = self._scope(values)
        nodes = piece.nodes.values()
        own = {name for node in nodes for name in node.output}
        given = {name: scope[name] for name in sorted(names_read(nodes) - own) if name in scope}
        # NumPy cannot hand these over, so they become a part of the model.
        held = {
            name: value
            for name, value in given.items()
            if name in self.network.constants and is_foreign(getattr(value, "dtype", np.dtype("f")))
        }
        feeds = {name: value for name, value in given.items() if name not in held}
        key = piece.position, *piece.writes, *piece.changes.items()
        try:
            if key not in self._sessions:
                model = self._model_of(piece, feeds, held)
                self._sessions[key] = plain_session(model, self.network.folder, is_small=True)
            results = run_session(self._sessions[key], piece.writes, feeds)
        except (TypeError, ValueError) as error:
            raise Stuck(piece, str(error.__cause__ or error)) from error
        return dict(zip(piece.writes, results, strict=True))

    def _model_of(self, piece: Piece, feeds: Values, held: Mapping[str, Any]) -> onnx.ModelProto:
        whole, nodes = self.network.model, copy.deepcopy(piece.nodes)
        set_attributes(nodes[piece.position], piece.changes)
        graph = helper.make_graph(
            list(nodes.values()),
            "piece",
            [_declaration(name, value) for name, value in feeds.items()],
            [onnx.ValueInfoProto(name=name) for name in piece.writes],
            [numpy_helper.from_array(value, name) for name, value in held.items()],
        )
        return helper.make_model(
            graph,
            opset_imports=whole.opset_import,
            functions=whole.functions,
            ir_version=max(whole.ir_version, OLDEST_IR_VERSION),
        )


def advance(live: dict[str, Any], piece: Piece, results: Values) -> None:
    """So that a run holds only the tensors that are still to be read."""
    live.update(results)
    for name in piece.spent:
        live.pop(name, None)
