"""How far tensors are from the reference run's."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from halfpixel import _native
from halfpixel._observed import Array, is_text


class Distance(NamedTuple):
    """src/diagnose/distance.h describes the fields."""

    differing: int
    standing_out: int
    max_error: float
    squared_error: float
    squared_spread: float
    relative_slack: float = 0.0
    absolute_slack: float = 0.0

    @property
    def relative_error(self) -> float:
        """The error's root mean square, over the reference's standard deviation."""
        if math.isinf(self.max_error) or (self.squared_error and not self.squared_spread):
            return math.inf
        return math.sqrt(self.squared_error / self.squared_spread) if self.squared_error else 0.0


_NO_DISTANCE = Distance(0, 0, 0, 0, 0)


def distance_between(observed: Any, reference: Any) -> Distance:
    """Nothing of a tensor of another shape is right."""
    if not isinstance(reference, np.ndarray):  # A sequence, of tensors or of maps.
        observed, reference = _flattened(observed), _flattened(reference)
    observed = np.asarray(observed)
    if observed.shape != reference.shape:
        return Distance(max(reference.size, 1), max(reference.size, 1), math.inf, 0, 0)
    if is_text(reference.dtype) or is_text(observed.dtype):
        count = int(np.count_nonzero(observed.astype(str) != reference.astype(str)))
        return Distance(count, count, math.inf if count else 0, 0, 0)
    if observed.dtype != reference.dtype:
        wide = np.complex128 if "c" in (observed.dtype.kind, reference.dtype.kind) else np.float64
        is_float = "float" in reference.dtype.name
        with np.errstate(all="ignore"):
            observed = observed.astype(wide).astype(reference.dtype if is_float else wide)
        reference = reference.astype(observed.dtype)
    return Distance(*_native.distance(observed, reference))


def _flattened(value: Any) -> Array:
    items = [] if value is None else list(value.values() if isinstance(value, dict) else value)
    parts = [np.ravel(it) if not isinstance(it, dict | list) else _flattened(it) for it in items]
    return np.concatenate(parts) if parts else np.zeros(0)


def _classes(scores: Array) -> tuple[str, int] | None:
    """What the largest score along an axis is called, and that axis."""
    long_axes = [axis for axis, length in enumerate(scores.shape) if length > 1]
    if not long_axes or scores.size == 0 or scores.dtype.kind not in "f" or scores.ndim > 5:
        return None
    if scores.ndim <= 3:
        return ("top-1", -1) if scores.shape[-1] > 1 else None
    if scores.shape[1] == 1:
        return None
    return "top-1" if long_axes[-1] == 1 else "label", 1


@dataclass
class OutputDrift:
    """Over all samples."""

    name: str
    step: float | None  # Where a DequantizeLinear gives it, or it is integers.
    total: int = 0
    distance: Distance = _NO_DISTANCE
    other_shape: str = ""  # As "[1, 4], not [1, 5]".
    class_kind: str = ""  # "top-1", or "label" for the largest channel of each pixel.
    classes: int = 0
    changed_classes: int = 0

    def add(self, observed: Any, reference: Any) -> None:
        old, new = self.distance, distance_between(observed, reference)
        self.distance = Distance(
            old.differing + new.differing,
            old.standing_out + new.standing_out,
            max(old.max_error, new.max_error),
            old.squared_error + new.squared_error,
            old.squared_spread + new.squared_spread,
        )
        if not isinstance(reference, np.ndarray):
            self.total += _flattened(reference).size
            return
        self.total += reference.size
        if np.shape(observed) != reference.shape:
            self.other_shape = f"{list(np.shape(observed))}, not {list(reference.shape)}"
        elif classes := _classes(reference):
            self.class_kind, axis = classes
            # Quantized scores are often equal, and either of two equal ones is the top.
            theirs = np.expand_dims(np.argmax(observed, axis), axis)
            is_top = np.take_along_axis(reference, theirs, axis) == reference.max(
                axis, keepdims=True
            )
            self.classes += is_top.size
            self.changed_classes += int(np.count_nonzero(~is_top)) if new.differing else 0

    @property
    def stands_out(self) -> bool:
        return (self.distance.differing if self.step else self.distance.standing_out) > 0


@dataclass
class Drift:
    """Of a network's outputs."""

    outputs: dict[str, OutputDrift] = field(default_factory=dict)

    def add(
        self, observed: Mapping[str, Any], reference: Mapping[str, Any], steps: Mapping[str, float]
    ) -> "Drift":
        for name, value in observed.items():
            is_whole = getattr(reference[name], "dtype", np.dtype("f")).kind in "iu"
            own = OutputDrift(name, 1 if is_whole else steps.get(name) or None)
            self.outputs.setdefault(name, own).add(value, reference[name])
        return self

    @property
    def worst(self) -> OutputDrift | None:
        return max(self.outputs.values(), key=lambda it: it.distance.relative_error, default=None)

    @property
    def size(self) -> float:
        return self.worst.distance.relative_error if self.worst else 0.0

    @property
    def stands_out(self) -> bool:
        return any(each.stands_out for each in self.outputs.values())
