"""A simulator's or a device's tensors, from files."""

from contextlib import suppress
from typing import Literal

import numpy as np

from halfpixel._audit.drift import distance_between
from halfpixel._audit.gaps import Gap
from halfpixel._audit.network.dump_names import Directory
from halfpixel._audit.network.dump_store import Store
from halfpixel._audit.network.pieces import Piece, Values
from halfpixel._audit.network.reference import Reference
from halfpixel._audit.network.sources import Sight, Source, is_bookkeeping
from halfpixel._native import quantize_linear
from halfpixel._observed import Array, converted
from halfpixel._onnx.graph import reason_of
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER
from halfpixel._text import some_of

Layout = Literal["first", "last"]

_MUCH_NEARER = 0.25
_STRONG_CORRELATION = 0.8


class UnknownLayout(ValueError):
    """The user must say where the channels are."""


def _read_as(array: Array, shape: tuple[int, ...], layout: Layout) -> Array:
    if layout == "first" or len(shape) < 3:
        return array.reshape(shape)
    return np.moveaxis(array.reshape(shape[0], *shape[2:], shape[1]), -1, 1)


def _layout_matters(shape: tuple[int, ...]) -> bool:
    return len(shape) > 2 and shape[1] > 1 and max(shape[2:]) > 1


def _layouts_that_fit(stored: tuple[int, ...], shape: tuple[int, ...]) -> list[Layout]:
    """Axes of length 1 may be left out, and a flat array has any layout."""

    def long(lengths: tuple[int, ...]) -> list[int]:
        return [length for length in lengths if length != 1]

    if len(long(stored)) <= 1:
        return ["first", "last"] if np.prod(stored) == np.prod(shape) else []
    shapes: dict[Layout, tuple[int, ...]] = {
        "first": shape,
        "last": (*shape[:1], *shape[2:], *shape[1:2]),
    }
    return [layout for layout, each in shapes.items() if long(each) == long(stored)]


class Dumps(Source):
    origin = "dumps"

    def __init__(
        self, store: Store, reference: Reference, layout: Layout | None, sample: Values
    ) -> None:
        super().__init__(str(store.path), reference)
        self._store, self._layout = store, layout
        self._is_stated = layout is not None
        network = reference.network
        nodes = [node.name for node in network.model.graph.node if node.name]
        self._directory = Directory(store.names, [*network.names, *nodes])
        self._inner = {it.writes[0]: it.node for it in network.pieces if it.is_inner}
        found = [it for piece in network.pieces for it in piece.writes if self._has(piece, it)]
        if not found:
            names = [name for piece in network.pieces for name in piece.writes]
            raise ValueError(
                f"{store.path} has none of the model's tensors: it holds "
                f"{some_of(store.names) or 'nothing'}, and the model has {some_of(names)}"
            )
        if strangers := self._directory.strangers:
            self.notes.append(f"no tensor of the model goes by {some_of(strangers)}")
        self._layout = layout or self._layout_by_shapes(sample) or self._layout_by_input(sample)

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

    def _has(self, piece: Piece, tensor: str) -> bool:
        with suppress(ValueError):
            return self._directory.find(self._names(piece, tensor)) is not None
        return True

    def _layout_by_shapes(self, sample: Values) -> Layout | None:
        """That of most of the files whose shape settles it."""
        votes: list[Layout] = []

        def vote(piece: Piece, results: Values) -> None:
            for name, answer in results.items():
                if isinstance(answer, np.ndarray) and _layout_matters(answer.shape):
                    with suppress(ValueError):  # It is reported when the piece is judged.
                        found = self._directory.find(self._names(piece, name))
                        array = self._store.with_its_shape(found[1]) if found else None
                        fit = [] if array is None else _layouts_that_fit(array.shape, answer.shape)
                        votes.extend(fit if len(fit) == 1 else [])

        self.reference.outputs(sample, seen=vote)
        return max(votes, key=votes.count, default=None)

    def _layout_by_input(self, sample: Values) -> Layout | None:
        """The dump of an input, or of its codes, rises and falls with it in only one layout."""
        for name, x in sample.items():
            dumps = [([name], x)]
            for piece in self.reference.network.pieces:
                if piece.operator == QUANTIZER and piece.reads == [name]:
                    codes = self.reference.run(piece, sample)[piece.writes[0]]
                    dumps.append((self._names(piece, piece.writes[0]), codes))
            for names, like in dumps if _layout_matters(x.shape) else ():
                with suppress(TypeError, ValueError), np.errstate(all="ignore"):
                    if found := self._directory.find(names):
                        array = self._stored(found[1], like).astype(np.float64)
                        layouts: list[Layout] = ["first", "last"]
                        scores = {
                            it: np.corrcoef(_read_as(array, x.shape, it).ravel(), x.ravel())[0, 1]
                            for it in layouts
                        }
                        best = max(layouts, key=scores.__getitem__)
                        if min(scores.values()) < scores[best] > _STRONG_CORRELATION:
                            return best
        return None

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

    def _as_codes(self, array: Array, piece: Piece, given: Values, answer: Array) -> Array:
        """Whole numbers are codes. Other floats are the real values, and are quantized."""
        if array.dtype.kind != "f" or np.array_equal(array, np.round(array)):
            return converted(array, answer.dtype, "it")
        operation = self.reference.operation(piece, given)
        operands = operation.operands if operation else {}
        if "y_scale" not in operands or operands["y_scale"].size != 1:
            raise ValueError(f"it holds floats, where {answer.dtype} codes are expected")
        zero = operands.get("y_zero_point", np.zeros((), answer.dtype))
        return quantize_linear(
            array.astype(np.float32), np.float32(operands["y_scale"].item()), zero
        )

    def _read(self, piece: Piece, tensor: str, given: Values, answer: Array) -> Array | None:
        if (found := self._directory.find(self._names(piece, tensor))) is None:
            return None
        array = self._stored(found[1], answer)
        if "int" in answer.dtype.name and array.dtype != answer.dtype:
            try:
                array = self._as_codes(array, piece, given, answer)
            except (TypeError, ValueError) as error:
                raise ValueError(f"{found[1]}: {error}") from None
        elif array.dtype != answer.dtype:
            if array.dtype.kind in "iub":
                raise ValueError(
                    f"{found[1]} holds {array.dtype}, where {answer.dtype} is expected"
                )
            array = array.astype(answer.dtype)
        if not (layouts := _layouts_that_fit(array.shape, answer.shape)):
            return array
        if len(layouts) == 1 and not self._is_stated:
            return _read_as(array, answer.shape, layouts[0])
        if self._layout is None and _layout_matters(answer.shape):
            self._refuse_to_guess(found[1], array, answer)
        return _read_as(array, answer.shape, self._layout or "first")

    def _refuse_to_guess(self, stored: str, array: Array, answer: Array) -> None:
        """The answer never chooses how a file is read, but it can show that the user must."""
        first, last = (
            distance_between(_read_as(array, answer.shape, it), answer).relative_error
            for it in ("first", "last")
        )
        if last < _MUCH_NEARER * first:
            raise UnknownLayout(
                f"nothing in {self.label} states its layout, and {stored} fits only with its "
                "channels last; give --dump-layout last, or else --dump-layout first"
            )

    def see(self, piece: Piece, given: Values, answers: Values) -> Sight:
        are_tensors = all(isinstance(each, np.ndarray) for each in answers.values())
        is_output = any(name in self.reference.network.outputs for name in piece.writes)
        if not are_tensors or (not is_output and (piece.is_inner or is_bookkeeping(answers))):
            return Sight()
        try:
            arrays = {name: self._read(piece, name, given, it) for name, it in answers.items()}
        except UnknownLayout:
            raise
        except ValueError as error:
            if piece.operator == DEQUANTIZER:  # What has its name may be its codes.
                return Sight()
            return Sight(gap=Gap("absent", reason_of(error), "mend or rename the file", self.label))
        if all(array is not None for array in arrays.values()):
            return Sight(arrays)
        if piece.operator == DEQUANTIZER:  # A device leaves that to its host.
            return Sight()
        remedy = "dump its output too, under the tensor's name or the node's"
        return Sight(gap=Gap("absent", f"its output is not in {self.label}", remedy, self.label))
