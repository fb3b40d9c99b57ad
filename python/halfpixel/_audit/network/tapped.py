"""A runtime's own run of the whole model, with only the taps that change nothing in it."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import onnx
from onnx import helper

from halfpixel._audit.drift import Drift
from halfpixel._audit.gaps import Gap
from halfpixel._audit.network.pieces import Piece, Values
from halfpixel._audit.network.reference import Reference
from halfpixel._audit.network.sources import Sight, Source, is_bookkeeping
from halfpixel._audit.network.unsigned import moved_to_unsigned, shifted, with_unsigned_activations
from halfpixel._check.packages import PackageRunner
from halfpixel._check.runner import Crashed, Refused
from halfpixel._onnx.tensors import element_type

# The model is run once for each batch of taps, so that memory never holds them all.
BATCH_BYTES = 64 * 2**20
_MOST_TRIES = 24  # For each batch, in the search for the taps that change the run.
_MOST_MOVED = 0.25  # Of the outputs' error, by taps that are still used to find its cause.
_PLAIN_SLOT, _TAPPED_SLOT = 0, 1


@dataclass(frozen=True)
class _Form:
    """The model, or one that means the same."""

    model: bytes
    unsigned: Mapping[str, object] = field(default_factory=dict)  # The int8 tensors that it shifts.


class Tapped(Source):
    origin = "run"

    def __init__(self, label: str, reference: Reference, runner: PackageRunner) -> None:
        super().__init__(label, reference)
        self._runner = runner
        self._plain = _Form(reference.network.with_its_data().SerializeToString())
        self._sample: Values = {}
        self._answers: Values = {}  # The reference run's outputs.
        self._doubt: Gap | None = None
        self._has_one_batch = False
        self._types: dict[str, np.dtype[Any]] = {}
        self._batches: deque[list[Piece]] = deque()
        self._held: dict[str, Any] = {}
        # By a batch's first piece: what was harmless on the sample before.
        self._settled: dict[Piece, tuple[_Form, list[Piece]]] = {}

    def start(self, sample: Values) -> None:
        self._sample, self._held, self._doubt = sample, {}, None
        self.outputs = self._run(self._plain, [])
        self._batches, room = deque(), 0

        def plan(piece: Piece, results: Values) -> None:
            nonlocal room
            are_tensors = all(isinstance(each, np.ndarray) for each in results.values())
            is_known = self.outputs.keys() >= results.keys()
            if piece.is_inner or is_known or is_bookkeeping(results) or not are_tensors:
                return
            self._types |= {name: each.dtype for name, each in results.items()}
            if (size := sum(each.nbytes for each in results.values())) > room or not self._batches:
                self._batches.append([])
                room = BATCH_BYTES
            self._batches[-1].append(piece)
            room -= size

        self._answers = self.reference.outputs(sample, seen=plan)
        self._has_one_batch = len(self._batches) == 1

    def see(self, piece: Piece, given: Values, answers: Values) -> Sight:
        if self._batches and piece is self._batches[0][0]:
            self._held = self._harmless_taps(self._batches.popleft())
        names = [name for name in piece.writes if name in self._held or name in self.outputs]
        if names != piece.writes:
            return Sight()
        arrays = {it: self._held.pop(it) if it in self._held else self.outputs[it] for it in names}
        return Sight(arrays, doubt=None if piece.is_inner else self._doubt)

    @cached_property
    def _forms(self) -> list[_Form]:
        network = self.reference.network
        if not (moved := moved_to_unsigned(network)):
            return [self._plain]
        return [self._plain, _Form(with_unsigned_activations(network).SerializeToString(), moved)]

    def _run(self, form: _Form, pieces: Sequence[Piece]) -> dict[str, Any]:
        outputs = self.reference.network.outputs
        names = [name for piece in pieces for name in piece.writes if name not in outputs]
        taps = onnx.ModelProto()
        for name in names:
            dtype = np.uint8 if name in form.unsigned else self._types[name]
            code = element_type(np.zeros(0, dtype))
            taps.graph.output.append(helper.make_tensor_value_info(name, code, None))
        # Two serialised messages in a row are read as one, with their lists joined.
        model = form.model + taps.SerializeToString() if names else form.model
        slot = _PLAIN_SLOT if model is self._plain.model else _TAPPED_SLOT
        arrays = self._runner.outputs_of(model, self._sample, slot)
        if len(arrays) != len(outputs) + len(names):
            raise Refused(f"it gave {len(arrays)} outputs, but the model has {outputs + names}")
        pairs = zip(outputs + names, arrays, strict=True)
        return {name: shifted(y) if name in form.unsigned else y for name, y in pairs}

    def _try(self, form: _Form, pieces: Sequence[Piece]) -> tuple[dict[str, Any], Drift | None]:
        """The outputs and the taps, and how far the outputs are from those with no taps."""
        try:
            values = self._run(form, pieces)
        except (Refused, Crashed):
            return {}, None
        return values, self._drift_of(values)

    def _drift_of(self, values: Values) -> Drift:
        final = {name: values[name] for name in self.outputs}
        return Drift().add(final, self.outputs, self.reference.steps)

    def _if_harmless(self, form: _Form, pieces: Sequence[Piece]) -> dict[str, Any] | None:
        values, drift = self._try(form, pieces)
        return values if drift and not drift.stands_out else None

    def _harmless_taps(self, batch: list[Piece]) -> dict[str, Any]:
        earlier = [self._settled[batch[0]]] if batch[0] in self._settled else []
        nearest: tuple[float, dict[str, Any]] = _MOST_MOVED * self._drift_of(self._answers).size, {}
        for form, pieces in earlier or ((each, batch) for each in self._forms):
            values, drift = self._try(form, pieces)
            if drift and not drift.stands_out:
                self._settled[batch[0]] = form, pieces
                return values
            if drift and drift.size < nearest[0] and pieces == batch and self._has_one_batch:
                nearest = drift.size, values
        if not nearest[1]:
            return self._search(batch)
        # Nearly all of the error is in this run too, so its faults are the real run's.
        reason = f"taps change what {self.label} fuses, so it was seen only as it runs with them"
        self._doubt = Gap("fused", reason, "mend the findings, and audit again", self.label)
        return nearest[1]

    def _search(self, batch: list[Piece]) -> dict[str, Any]:
        """Adds groups of taps, and halves each that changes the run. Codes seldom do."""
        forms = (it for it in reversed(self._forms) if self._if_harmless(it, []) is not None)
        if (form := next(forms, None)) is None:
            self.notes.append("two runs on one input give different outputs, so no tap is proved")
            return {}
        codes = [it for it in batch if self._types.get(it.writes[0], np.dtype("f")).kind in "iu"]
        groups = deque(filter(None, [codes, [it for it in batch if it not in codes]]))
        kept: list[Piece] = []
        values: dict[str, Any] = {}
        for _ in range(_MOST_TRIES):
            if not groups:
                break
            group = groups.popleft()
            if (found := self._if_harmless(form, kept + group)) is not None:
                kept, values = kept + group, found
            elif len(group) > 1:
                groups += [group[: len(group) // 2], group[len(group) // 2 :]]
        self._settled[batch[0]] = form, kept
        return values
