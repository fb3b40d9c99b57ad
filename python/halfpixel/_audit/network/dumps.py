"""A simulator's or a device's tensors, from files."""

import re
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from halfpixel._audit.drift import distance_between
from halfpixel._audit.gaps import Gap
from halfpixel._audit.network.dump_layout import (
    Layout,
    Layouts,
    UnknownLayout,
    layout_like,
    layout_matters,
    layouts_that_fit,
    read_as,
)
from halfpixel._audit.network.dump_names import Directory
from halfpixel._audit.network.dump_store import Store
from halfpixel._audit.network.pieces import Piece, Values
from halfpixel._audit.network.reference import Reference
from halfpixel._audit.network.sources import Sight, Source, is_bookkeeping
from halfpixel._native import dequantize_linear, quantize_linear
from halfpixel._observed import Array, converted
from halfpixel._onnx.graph import reason_of
from halfpixel._onnx.units import ACTIVATIONS, DEQUANTIZER, QUANTIZER
from halfpixel._text import some_of

_ON_PICTURES = re.compile("Conv|Pool|Resize|Upsample")
# Of an input's spread. Storing it in 8 or 16 bits leaves a fifth of this.
_MOST_BY_STORAGE = 0.05


def _is_whole(array: Array) -> bool:
    return array.dtype.kind != "f" or np.array_equal(array, np.round(array))


class Dumps(Source):
    origin = "dumps"

    def __init__(
        self, store: Store, reference: Reference, layout: Layout | None, sample: Values
    ) -> None:
        super().__init__(str(store.path), reference)
        self._store, self._layouts = store, Layouts(layout)
        network = reference.network
        nodes = [node.name for node in network.model.graph.node if node.name]
        self._directory = Directory(store.names, [*network.names, *nodes])
        self._inner = {it.writes[0]: it.node for it in network.pieces if it.is_inner}
        self._activations = {
            piece.reads[0]: piece
            for piece in network.pieces
            if piece.node.op_type in ACTIVATIONS and not piece.is_unit and len(piece.reads) == 1
        }
        self._codes: dict[str, Array] = {}  # For each file of codes, zeros of their type and shape.
        self._taken: set[str] = set()  # The files that were read as codes.
        self._fused: dict[Piece, Values] = {}
        if not any(self._has(piece) for piece in network.pieces):
            names = [name for piece in network.pieces for name in piece.writes]
            raise ValueError(
                f"{store.path} has none of the model's tensors: it holds "
                f"{some_of(store.names) or 'nothing'}, and the model has {some_of(names)}"
            )
        if strangers := self._directory.strangers:
            self.notes.append(f"no tensor of the model goes by {some_of(strangers)}")
        reference.outputs(sample, seen=self._survey)
        for name, x in sample.items():
            self._require_same_input(name, x)
            self._learn_layout_from_input(name, x, sample)

    def _names(self, piece: Piece, tensor: str) -> list[str]:
        """A tool may name codes after the floats that they stand for, or after a node."""
        if len(piece.writes) > 1:
            return [tensor]
        readers = self.reference.network.readers[tensor]
        names = [tensor, *(it.output[0] for it in readers if it.op_type == DEQUANTIZER)]
        own = [node for node in reversed(piece.nodes.values()) if node.op_type != DEQUANTIZER]
        if piece.operator == QUANTIZER:
            before = self._inner.get(piece.node.input[0])
            own += [before] if before and before.op_type != DEQUANTIZER else []
        if piece.operator != DEQUANTIZER:
            names += [node.output[0] for node in own if len(node.output) == 1]
        return list(filter(None, names + [node.name for node in own or [piece.node]]))

    def _file(self, names: list[str]) -> str | None:
        return found[1] if (found := self._directory.find(names)) else None

    def _has(self, piece: Piece) -> bool:
        with suppress(ValueError):
            return any(self._file(self._names(piece, tensor)) for tensor in piece.writes)
        return True

    def _survey(self, piece: Piece, results: Values) -> None:
        for name, answer in results.items():
            if not isinstance(answer, np.ndarray):
                continue
            if _ON_PICTURES.search(piece.node.op_type):
                self._layouts.picture_ranks.add(answer.ndim)
            with suppress(ValueError):  # It is reported when the piece is judged.
                stored = self._file(self._names(piece, name))
                if stored and "int" in answer.dtype.name:
                    self._codes[stored] = np.broadcast_to(np.zeros((), answer.dtype), answer.shape)
                if stored and layout_matters(answer.shape):
                    array = self._store.with_its_shape(stored)
                    fit = [] if array is None else layouts_that_fit(array.shape, answer.shape)
                    self._layouts.vote(answer.ndim, fit if len(fit) == 1 else [])

    def _require_same_input(self, name: str, x: Array) -> None:
        errors = []
        with suppress(TypeError, ValueError):
            stored = self._file([name]) if x.dtype.kind == "f" else None
            if stored and not _is_whole(array := self._stored(stored, x)):  # Else it may be codes.
                readings = (
                    read_as(array, x.shape, it) for it in layouts_that_fit(array.shape, x.shape)
                )
                errors = [distance_between(it, x).relative_error for it in readings]
        if errors and min(errors) > _MOST_BY_STORAGE:
            raise ValueError(
                f"the dumps were made from another input: {stored} in {self.label} is not the "
                f"{name!r} of --input; give that file as --input, or compare the preprocessing"
            )

    def _learn_layout_from_input(self, name: str, x: Array, sample: Values) -> None:
        dumps = [([name], x)]
        for piece in self.reference.network.pieces:
            if piece.operator == QUANTIZER and piece.reads == [name]:
                codes = self.reference.run(piece, sample)[piece.writes[0]]
                dumps.append((self._names(piece, piece.writes[0]), codes))
        for names, like in dumps:
            if layout_matters(x.shape) and self._layouts.of(x.ndim) is None:
                with suppress(TypeError, ValueError):
                    if stored := self._file(names):
                        layout = layout_like(self._stored(stored, like), x)
                        self._layouts.vote(x.ndim, filter(None, [layout]))

    def _stored(self, stored: str, like: Array) -> Array:
        if (array := self._store.with_its_shape(stored)) is not None:
            return array
        try:
            dump = self._store.read_flat(stored, like)
        except ValueError as error:
            if like.dtype.kind not in "iu":
                raise
            try:  # Many simulators write codes as the floats that they stand for.
                dump = self._store.read_flat(stored, np.broadcast_to(np.float32(0), like.shape))
            except ValueError:
                raise error from None
            if dump.digits is None or dump.digits > len(str(np.iinfo(like.dtype).max)):
                return dump.array
        if dump.digits is not None:
            raise ValueError(
                f"{stored} was printed with too few digits; print more, as %.9g does, or save bits"
            )
        return dump.array

    @cached_property
    def _holds_reals(self) -> bool:
        """Whether this tool writes the real values in place of codes."""
        for stored, like in self._codes.items():
            with suppress(TypeError, ValueError):
                if not _is_whole(self._stored(stored, like)):
                    return True
        return False

    def _as_codes(self, array: Array, piece: Piece, given: Values, answer: Array) -> Array:
        """Whole numbers are codes, unless they can be real values, and the tool writes those."""
        operation = self.reference.operation(piece, given)
        operands = operation.operands if operation else {}
        if "y_scale" in operands and operands["y_scale"].size == 1:
            scale = np.float32(operands["y_scale"].item())
            zero = operands.get("y_zero_point", np.zeros((), answer.dtype))
            reals = array.astype(np.float32)
            codes = quantize_linear(reals, scale, zero)
            may_be_reals = np.allclose(dequantize_linear(codes, scale, zero), reals)
            if not _is_whole(array) or (may_be_reals and self._holds_reals):
                return codes
        if not _is_whole(array):
            raise ValueError(f"it holds floats, where {answer.dtype} codes are expected")
        return converted(array, answer.dtype, "it")

    def _read(self, piece: Piece, tensor: str, given: Values, answer: Array) -> Array | None:
        if (stored := self._file(self._names(piece, tensor))) is None:
            return None
        array = self._stored(stored, answer)
        if "int" in answer.dtype.name:
            self._taken.add(stored)
            if array.dtype != answer.dtype or not array.any():  # Text has no type to go by.
                try:
                    array = self._as_codes(array, piece, given, answer)
                except (TypeError, ValueError) as error:
                    raise ValueError(f"{stored}: {error}") from None
        elif array.dtype != answer.dtype:
            if array.dtype.kind in "iub":
                raise ValueError(f"{stored} holds {array.dtype}, where {answer.dtype} is expected")
            array = array.astype(answer.dtype)
        return self._layouts.arranged(stored, array, answer)

    def _is_left_to_the_host(self, piece: Piece) -> bool:
        """A DequantizeLinear with no file, or whose name stands for its codes."""
        with suppress(ValueError):
            stored = self._file(self._names(piece, piece.writes[0]))
            return stored is None or stored in self._taken
        return False

    def _is_activated(self, piece: Piece, arrays: Values) -> bool:
        """A device may fuse an activation, and keep the name of the node before it."""
        name, network = piece.writes[0], self.reference.network
        after = self._activations.get(name)
        is_alone = len(network.readers[name]) == 1 and name not in network.outputs
        if after is None or not is_alone or arrays[name].dtype.kind != "f" or self._has(after):
            return False
        results = self.reference.run(after, arrays)
        if is_unchanged := np.array_equal(results[after.writes[0]], arrays[name]):
            self._fused[after] = results
        return is_unchanged

    def see(self, piece: Piece, given: Values, answers: Values) -> Sight:
        if piece in self._fused:
            return Sight(self._fused.pop(piece))
        is_output = any(name in self.reference.network.outputs for name in piece.writes)
        is_optional = not is_output and (piece.is_inner or is_bookkeeping(answers))
        if piece.operator == DEQUANTIZER:
            is_hidden = self._is_left_to_the_host(piece)
        else:  # An index that was computed from data is the device's own, but a shape is not.
            is_index = not is_bookkeeping({it: given[it] for it in piece.reads})
            is_hidden = is_optional and (
                piece.is_inner or not is_index or piece.operator == "Shape"
            )
        if is_hidden or not all(isinstance(each, np.ndarray) for each in answers.values()):
            return Sight()
        try:
            arrays = {name: self._read(piece, name, given, it) for name, it in answers.items()}
        except UnknownLayout:
            raise
        except ValueError as error:
            gap = Gap("absent", reason_of(error), "mend or rename the file", self.label)
            return Sight(gap=None if is_optional else gap)
        if any(array is None for array in arrays.values()):
            remedy = "dump its output too, under the tensor's name or the node's"
            gap = Gap("absent", f"its output is not in {self.label}", remedy, self.label)
            return Sight(gap=None if is_optional else gap)
        if piece.operator == DEQUANTIZER and is_optional:
            codes: Any = given.get(piece.node.input[0])
            if np.array_equal(
                np.asarray(arrays[piece.writes[0]]), codes
            ):  # The codes again, as text.
                return Sight()
        return Sight() if self._is_activated(piece, arrays) else Sight(arrays)
