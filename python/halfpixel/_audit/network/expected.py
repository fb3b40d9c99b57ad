"""Finds the change of attributes under which a model gives what its source framework gave."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np
from onnx import helper

from halfpixel._audit.drift import Drift
from halfpixel._audit.network.pieces import Piece, Values
from halfpixel._audit.network.reference import Reference, Stuck, advance
from halfpixel._onnx.schemas import domain_name, find_schema

Change = Mapping[str, Any]
Changes = Mapping[Piece, Change]

_COORDINATES = {
    "coordinate_transformation_mode": (
        "half_pixel",
        "align_corners",
        "asymmetric",
        "pytorch_half_pixel",
        "half_pixel_symmetric",
    )
}
_ROUNDINGS = ("floor", "round_prefer_ceil", "round_prefer_floor", "ceil")
_FILTERS = {"antialias": (0, 1), "exclude_outside": (0, 1)}
_RESIZES: Sequence[Mapping[str, Sequence[Any]]] = [
    {"mode": ("nearest",), **_COORDINATES, "nearest_mode": _ROUNDINGS},
    {"mode": ("linear",), **_COORDINATES, **_FILTERS},
    {"mode": ("cubic",), **_COORDINATES, **_FILTERS, "cubic_coeff_a": (-0.75, -0.5)},
]
# For each operator, the attributes that exporters lose: every combination of each table is tried.
_ALTERNATIVES: Mapping[str, Sequence[Mapping[str, Sequence[Any]]]] = {
    "Resize": _RESIZES,
    "Upsample": _RESIZES,
    "GridSample": [{"align_corners": (0, 1), "padding_mode": ("zeros", "border", "reflection")}],
    "AffineGrid": [{"align_corners": (0, 1)}],
    "RoiAlign": [{"coordinate_transformation_mode": ("half_pixel", "output_half_pixel")}],
    "AveragePool": [{"count_include_pad": (0, 1)}],
    "DepthToSpace": [{"mode": ("DCR", "CRD")}],
    "Gelu": [{"approximate": ("none", "tanh")}],
}
_ROUNDS = 4
# A change is named only if it leaves so little of the error that it cannot have done so by chance.
_MOST_LEFT = 0.1


class Search:
    """On one sample. Like nodes are changed together first, since an exporter treats them alike."""

    def __init__(self, reference: Reference, sample: Values, expected: Values) -> None:
        self._reference, self._expected = reference, expected
        pieces = reference.network.pieces
        self._suspects = [it for it in pieces if it.node.op_type in _ALTERNATIVES]
        first = pieces.index(self._suspects[0]) if self._suspects else len(pieces)
        self._rest, self._start = pieces[first:], dict(sample)
        for piece in pieces[:first]:
            advance(self._start, piece, reference.run(piece, self._start))
        self._settings: dict[Piece, Change] = {}
        self._options: dict[Piece, list[tuple[Change, bytes]]] = {}
        live = dict(self._start)
        for piece in self._rest:
            if piece in self._suspects:
                self._settings[piece] = self._settings_of(piece, live)
                self._options[piece] = list(self._options_of(piece, live))
            advance(live, piece, reference.run(piece, live))

    def _settings_of(self, piece: Piece, values: Values) -> Change:
        keys = {key for table in _ALTERNATIVES[piece.node.op_type] for key in table}
        if (
            piece.step
            and not piece.is_layer
            and (found := self._reference.operation(piece, values))
        ):
            return {key: value for key, value in found.settings().items() if key in keys}
        opsets = self._reference.network.model.opset_import
        opset = next(each.version for each in opsets if not domain_name(each.domain))
        stated = {}
        with suppress(KeyError, ValueError):  # It only has the name of an operator of ONNX's.
            formals = find_schema(piece.node, opset).attributes
            stated = {key: formals[key].default_value for key in keys & formals.keys()}
            stated |= {each.name: each for each in piece.node.attribute if each.name in keys}
        values = {key: helper.get_attribute_value(each) for key, each in stated.items()}
        return {key: it.decode() if isinstance(it, bytes) else it for key, it in values.items()}

    def _options_of(self, piece: Piece, values: Values) -> Iterator[tuple[Change, bytes]]:
        """The smallest change first, each with a digest of what the node then gives."""
        settings = self._settings[piece]
        changes = [
            {key: it for key, it in zip(table, each, strict=True) if settings.get(key, it) != it}
            for table in _ALTERNATIVES[piece.node.op_type]
            for each in product(*table.values())
        ]
        for change in sorted(changes, key=lambda it: ("mode" in it, len(it))):
            if piece.step and self._reference.operation(piece.restated(change), values) is None:
                continue
            with suppress(Stuck):
                (output, *_) = self._reference.run(piece.restated(change), values).values()
                yield change, hashlib.sha256(output.tobytes()).digest()

    def drift(self, changes: Changes) -> Drift:
        pieces = [it.restated(changes[it]) if it in changes else it for it in self._rest]
        outputs = self._reference.outputs(self._start, pieces)
        return drift_of(self._expected, outputs)

    def _moves(self, pieces: Sequence[Piece]) -> Iterator[Change]:
        """One for each different result."""
        tried = set()
        for change, _ in self._options[pieces[0]]:
            digests = tuple(
                next((digest for it, digest in self._options[piece] if it == change), None)
                for piece in pieces
            )
            if None not in digests and digests not in tried:
                tried.add(digests)
                yield change

    def run(self) -> tuple[Changes, bool]:
        """The nearest changes, and whether they reproduce the outputs."""
        alike = defaultdict(list)
        for piece in self._suspects:
            alike[piece.node.op_type, *self._settings[piece].items()].append(piece)
        groups = [*alike.values(), *([it] for each in alike.values() if each[1:] for it in each)]
        best: Changes = {}
        least = start = self.drift(best).size
        for round_ in range(_ROUNDS):
            before = least
            for pieces in groups:
                base = best if round_ else {}  # One change that does it all outranks several.
                for change in self._moves(pieces):
                    changes = {**base, **dict.fromkeys(pieces, change)}
                    drift = self.drift(changes)
                    if not drift.stands_out and drift.size < _MOST_LEFT * start:
                        return self._needed(changes), True
                    if drift.size < least:
                        best, least = changes, drift.size
            if least == before:
                break
        return {it: change for it, change in best.items() if change and least < start / 2}, False

    def _needed(self, changes: Changes) -> Changes:
        kept = {piece: change for piece, change in changes.items() if change}
        for piece in list(kept):
            digests = {digest for it, digest in self._options[piece] if it in ({}, kept[piece])}
            if len(digests) == 1:
                del kept[piece]
        return kept


def drift_of(expected: Values, outputs: Values, drift: Drift | None = None) -> Drift:
    """Of the model's outputs from the source's, which may have lost an axis or gained digits."""
    conformed = {}
    for name, y in expected.items():
        output = np.asarray(outputs[name])
        is_alike = np.squeeze(y).shape == np.squeeze(output).shape
        y = y.reshape(output.shape) if is_alike else y
        conformed[name] = y.astype(output.dtype) if output.dtype.kind == y.dtype.kind == "f" else y
    return (drift or Drift()).add({name: outputs[name] for name in expected}, conformed, {})
