"""Where the tensors that are judged come from, for those that do not run a whole model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from halfpixel._audit import gaps
from halfpixel._audit.gaps import Gap
from halfpixel._audit.network.pieces import Piece, Values
from halfpixel._audit.network.reference import Reference
from halfpixel._audit.network.unsigned import is_moved, moved_to_unsigned, on_unsigned, shifted
from halfpixel._check.packages import PackageRunner
from halfpixel._check.runner import Crashed, Refused
from halfpixel._native import Convention
from halfpixel._onnx.building import model_of
from halfpixel._onnx.graph import reason_of
from halfpixel._operation import Operation

_LONGEST_SHAPE = 64


@dataclass(frozen=True)
class Sight:
    """With neither field, the piece is fused with later ones, and is judged together with them."""

    arrays: Values | None = None  # What later pieces were given.
    gap: Gap | None = None  # Why it cannot be judged.
    doubt: Gap | None = None  # Why it would still be unjudged if it agreed.


def is_bookkeeping(results: Values) -> bool:
    """Shapes, indices and conditions, which a runtime folds and a device does not have."""
    return all(
        isinstance(each, np.ndarray)
        and each.dtype in (np.int64, np.bool_)
        and each.size <= _LONGEST_SHAPE
        for each in results.values()
    )


class Source(ABC):
    origin: Literal["run", "prediction", "nodes", "dumps"]

    def __init__(self, label: str, reference: Reference) -> None:
        self.label, self.reference = label, reference
        self.notes: list[str] = []
        self.outputs: Values = {}  # Those of the model on the latest sample, if it has them.

    def start(self, sample: Values) -> None:  # noqa: B027 - Most need no preparation.
        """Raises Refused or Crashed if it has nothing for this sample."""

    @abstractmethod
    def see(self, piece: Piece, given: Values, answers: Values) -> Sight:
        """It is asked of each piece in turn. `answers` are the reference's, on what was `given`."""


class _ByOperation(Source):
    """It gives each operation's outputs by itself. The reference stands in for the rest."""

    @abstractmethod
    def _outputs(self, piece: Piece, operation: Operation, answers: Values) -> list[Any] | Gap: ...

    def see(self, piece: Piece, given: Values, answers: Values) -> Sight:
        operation = self.reference.operation(piece, given)
        if operation is None or piece.step is None:
            return Sight(answers, gaps.no_rules(self.label))
        if isinstance(outputs := self._outputs(piece, operation, answers), Gap):
            return Sight(answers, outputs)
        pairs = zip(piece.step.outputs, outputs, strict=False)
        return Sight({name: output for name, output in pairs if name})


class Prediction(_ByOperation):
    """By a profile or a convention, with no package."""

    origin = "prediction"

    def __init__(self, label: str, reference: Reference, like: Convention | None) -> None:
        super().__init__(label, reference)
        self._like = like
        is_onnxruntime = like is not None and like.name.partition(":")[0] == "onnxruntime"
        self._unsigned: Mapping[str, object] = (
            moved_to_unsigned(reference.network) if is_onnxruntime else {}
        )

    def _outputs(self, piece: Piece, operation: Operation, answers: Values) -> list[Any] | Gap:
        try:
            if is_moved(piece, self._unsigned):
                return [shifted(on_unsigned(operation).run(like=self._like)[0])]
            return operation.run(like=self._like)
        except (TypeError, ValueError) as error:
            remedy = "audit it in the runtime itself, or from that machine's tensors with --dumps"
            return Gap("unmodelled", reason_of(error), remedy, self.label)


class NodeByNode(_ByOperation):
    """By a package that reads no ONNX, whose adapter takes one operation at a time."""

    origin = "nodes"

    def __init__(self, label: str, reference: Reference, runner: PackageRunner) -> None:
        super().__init__(label, reference)
        self._runner = runner

    def _outputs(self, piece: Piece, operation: Operation, answers: Values) -> list[Any] | Gap:
        outputs = dict(zip(operation.schema.outputs, answers.values(), strict=False))
        try:
            model, inputs = model_of(operation, "piece", outputs, declares_lengths=True)
            return self._runner.outputs_of(model.SerializeToString(), inputs)
        except (Refused, Crashed, TypeError, ValueError) as error:
            return gaps.refused(self.label, f"{self.label} did not run it: {error}")
