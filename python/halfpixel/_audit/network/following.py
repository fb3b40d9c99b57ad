"""Walks a network beside one source of its tensors, judges each piece, and replays each finding."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from halfpixel._audit.drift import Drift, distance_between
from halfpixel._audit.gaps import Gap
from halfpixel._audit.network import rulings
from halfpixel._audit.network.pieces import Piece, Values
from halfpixel._audit.network.reference import Stuck, advance
from halfpixel._audit.network.rulings import Ruling
from halfpixel._audit.network.sources import Source, is_bookkeeping
from halfpixel._audit.results import Finding, Kind, Point
from halfpixel._check.results import BY_SEVERITY, Outcome
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER
from halfpixel._text import count_of

Key = tuple[Kind, str]

# Of a tensor's spread. Ties alone take the logits of trained networks to about a third of this.
_MOST_BY_TIES = 0.15
_TIES = "They are off by one step, only at or near ties."
_NO_REMEDY = "None is needed unless the bits must match."


@dataclass
class Group:
    """A finding, while it is gathered."""

    finding: Finding
    pieces: set[Piece] = field(default_factory=set)
    worst: float = -1.0


def _with_error(base: Any, seen: Any, answer: Any) -> Any:
    """What a piece gives in a replay: its answer there, and the error that the runtime made."""
    arrays = base, seen, answer
    if not all(isinstance(it, np.ndarray) and it.dtype.kind in "iuf" for it in arrays):
        return seen
    if not base.shape == seen.shape == answer.shape or base is answer:
        return seen
    with np.errstate(all="ignore"):
        moved = base + (seen.astype(np.float64) - answer)
        if base.dtype.kind != "f":
            moved = np.clip(moved, np.iinfo(base.dtype).min, np.iinfo(base.dtype).max)
        return np.where(seen == answer, base, moved.astype(base.dtype))


def _in_type_of(seen: Any, answer: Any) -> Any:
    """Later pieces need the type that the model states."""
    if not (isinstance(seen, np.ndarray) and isinstance(answer, np.ndarray)):
        return answer
    with np.errstate(all="ignore"):
        return seen if seen.dtype == answer.dtype else seen.astype(answer.dtype)


def _may_be_spread_ties(stretch: Sequence[Piece], ruling: Ruling) -> bool:
    """One step near a tie, before a later rounding, spreads over much of a tensor."""
    rounds = any(it.operator == QUANTIZER or it.is_unit or it.is_layer for it in stretch[:-1])
    return rounds and ruling.kind == "differs" and ruling.distance.relative_error < _MOST_BY_TIES


def _fused(label: str) -> Gap:
    reason = (
        f"{label} fuses it with its neighbours, and no tap between them leaves the run as it was; "
        "together they differ, though by no more than steps near ties can add up to"
    )
    return Gap("fused", reason, "judge it by the outputs' figures above", label)


def _figures(name: str, ruling: Ruling, seen: Values, answers: Values) -> str:
    for key, answer in answers.items():
        if isinstance(answer, np.ndarray) and np.shape(seen[key]) != answer.shape:
            return f"{name}: its shape is {list(np.shape(seen[key]))}, not {list(answer.shape)}"
    distance, first = ruling.distance, next(iter(answers.values()))
    is_codes = isinstance(first, np.ndarray) and first.dtype.kind in "iu"
    size = count_of(int(distance.max_error), "step") if is_codes else f"{distance.max_error:.3g}"
    count = distance.standing_out or distance.differing
    return f"{name}: {count:,} of {ruling.total:,} outputs are off, by up to {size}"


class Follower:
    """Its figures add up over the samples that it follows."""

    def __init__(self, source: Source, replays: bool = True) -> None:
        self.source, self._reference, self.replays = source, source.reference, replays
        self.drift = Drift()
        self.groups: dict[Key, Group] = {}
        self.gaps: dict[Piece, Gap] = {}
        self.judged: set[Piece] = set()
        self.outcomes: dict[Piece, Outcome] = {}  # Of those that were judged by their rules.
        self.points: dict[Piece, Point] = {}
        self._unmoved = Drift()  # The reference's from itself, which a later finding starts with.

    def follow(self, sample: Values, on_piece: Callable[[bool], None]) -> None:
        self.source.start(sample)
        walk = _Walk(self, sample)
        for piece in self._reference.network.pieces:
            on_piece(walk.take(piece))
        final, steps = self._reference.final(walk.reference), self._reference.steps
        own = self._reference.final({**walk.own, **self.source.outputs})
        self.drift.add(
            {it: own[it] for it in own if it in self.source.outputs or it not in walk.unknown},
            final,
            steps,
        )
        for key, group in self.groups.items() if self.replays else ():
            replay = walk.replays.get(key, walk.reference)
            nothing = dict.fromkeys(final, np.zeros(0))
            group.finding.effect.add(nothing | self._reference.final(replay or {}), final, steps)
        self._unmoved.add(final, final, steps)

    @property
    def findings(self) -> list[Group]:
        for (kind, _), group in self.groups.items():
            if kind == "unseen":
                is_seen = group.finding.effect.stands_out if self.replays else False
                group.finding.kind = "fault" if is_seen else kind
        return sorted(
            self.groups.values(),
            key=lambda it: (
                not it.finding.fails(strict=False),
                it.finding.kind == "ties",
                -it.finding.effect.size,
            ),
        )

    def record(
        self, pieces: list[Piece], ruling: Ruling, seen: Values, answers: Values
    ) -> Key | None:
        """The last of `pieces` gave `seen`. Returns the key of their finding, if they have one."""
        last = pieces[-1]
        self.judged.update(pieces)
        if ruling.gap:
            self.gaps.setdefault(last, ruling.gap)
        if ruling.example:
            outcomes = [ruling.example.outcome, *filter(None, [self.outcomes.get(last)])]
            self.outcomes[last] = max(
                outcomes, key=lambda it: (it.fails, BY_SEVERITY.index(it.verdict), it.max_error)
            )
        if ruling.kind is None:
            return None
        # Of a unit with no rules, the operator is meant, and not its quantizers.
        blamed = [it for it in pieces if it.operator not in (QUANTIZER, DEQUANTIZER)]
        blamed = [last] if ruling.example else blamed or pieces
        title = ruling.title
        if ruling.kind == "differs":
            title = " + ".join(list(dict.fromkeys(each.operator for each in blamed))[-3:])
        key = ruling.kind, title
        if key not in self.groups:
            self.groups[key] = Group(Finding(*key, effect=copy.deepcopy(self._unmoved)))
        group = self.groups[key]
        group.pieces.update(blamed)
        if (size := ruling.distance.relative_error) > group.worst:
            group.worst, finding = size, group.finding
            finding.worst = _figures(blamed[-1].name, ruling, seen, answers)
            finding.causes, finding.sentence = ruling.causes, ruling.sentence
            finding.remedy, finding.example = ruling.remedy, ruling.example
            if ruling.kind == "ties":
                finding.sentence, finding.remedy, finding.example = _TIES, _NO_REMEDY, None
            elif len(blamed) > 1:
                finding.sentence = (
                    f"It and {count_of(len(blamed) - 1, 'node')} before it are judged together, "
                    "since no tap between them left the run as it was."
                )
        return key


class _Walk:
    """One sample. Each run that it keeps holds only the tensors that are still to be read."""

    def __init__(self, follower: Follower, sample: Values) -> None:
        self._follower, self._source = follower, follower.source
        self._reference = follower.source.reference
        self.reference, self.own = dict(sample), dict(sample)
        self.replays: dict[Key, dict[str, Any] | None] = {}  # None once its shapes no longer fit.
        self.unknown: set[str] = set()  # The runtime's values are not known, even by inference.
        # For a tensor that was not seen: the pieces since the last that were, and whether each is
        # so plain that it leaves no doubt about the next one's input.
        self._unseen: dict[str, dict[Piece, bool]] = defaultdict(dict)

    def take(self, piece: Piece) -> bool:
        """Returns whether it has a finding that fails."""
        expected = self._reference.run(piece, self.reference)
        answers = self._run(piece, self.own, expected)
        sight = self._source.see(piece, self.own, answers or expected)
        is_known = answers is not None and self.unknown.isdisjoint(piece.reads)
        answers = answers or expected
        earlier = {it: plain for name in piece.reads for it, plain in self._unseen[name].items()}
        key = ruling = None
        if sight.arrays is None and sight.gap is None:
            is_plain = piece.operator == DEQUANTIZER or is_bookkeeping(answers)
            self._unseen.update(dict.fromkeys(piece.writes, earlier | {piece: is_plain}))
        elif sight.gap or sight.arrays is None or not is_known:
            self._leave_unjudged([*(it for it in earlier if not earlier[it]), piece], sight.gap)
        else:
            ruling = self._rule(piece, sight.arrays, answers, all(earlier.values()))
            stretch = [*earlier, piece]
            if _may_be_spread_ties(stretch, ruling):
                self._leave_unjudged(stretch, _fused(self._source.label))
                ruling = None
            else:
                ruling = replace(
                    ruling, gap=ruling.gap or (None if ruling.kind == "fault" else sight.doubt)
                )
                key = self._follower.record(stretch, ruling, sight.arrays, answers)
        if sight.arrays is None and (sight.gap or not is_known):
            self.unknown.update(piece.writes)
        agrees = sight.arrays is None or (ruling and not ruling.distance.differing)
        seen = sight.arrays or {}
        own = answers if agrees else {it: _in_type_of(seen[it], answers[it]) for it in answers}
        if sight.arrays is not None and not is_bookkeeping(answers):
            self._plot(piece, ruling, own, expected)
        self._replay(piece, key, own, answers, expected)
        advance(self.own, piece, own)
        advance(self.reference, piece, expected)
        for name in piece.spent:
            self._unseen.pop(name, None)
        return key is not None and key[0] in ("fault", "differs")

    def _run(self, piece: Piece, values: Values, expected: Values) -> Values | None:
        """None if it cannot take the shapes that a fault has led to."""
        if all(values[name] is self.reference[name] for name in piece.reads):
            return expected
        try:
            return self._reference.run(piece, values)
        except Stuck:
            return None

    def _leave_unjudged(self, pieces: Iterable[Piece], gap: Gap | None) -> None:
        label = self._source.label
        gap = gap or Gap(
            "absent",
            f"what it was given in {label} is not known",
            "supply or mend the tensors before it",
            label,
        )
        for piece in pieces:
            self._follower.gaps.setdefault(piece, gap)

    def _rule(self, piece: Piece, seen: Values, answers: Values, is_alone: bool) -> Ruling:
        operation = self._reference.operation(piece, self.own)
        if operation and is_alone:
            return rulings.by_rules(piece, operation, seen, answers, self._reference.against)
        return rulings.by_comparison(piece, operation, seen, answers)

    def _plot(self, piece: Piece, ruling: Ruling | None, own: Values, expected: Values) -> None:
        point = self._follower.points.setdefault(piece, Point(piece.name, piece.node.op_type))
        name = piece.writes[0]
        if own[name] is not expected[name]:
            error = distance_between(own[name], expected[name]).relative_error
            point.accumulated = max(point.accumulated, error)
        if ruling and ruling.distance.relative_error >= (point.own or 0):
            point.own = ruling.distance.relative_error
            point.kind = ruling.kind if point.kind in (None, "ties") else point.kind

    def _replay(
        self, piece: Piece, key: Key | None, own: Values, answers: Values, expected: Values
    ) -> None:
        """Each finding has a run of its own, in which only its pieces make their errors."""
        if key and key not in self.replays and self._follower.replays:
            self.replays[key] = dict(self.reference)
        for each, values in self.replays.items():
            if values is None or (results := self._run(piece, values, expected)) is None:
                self.replays[each] = None
                continue
            if each == key:
                results = {it: _with_error(results[it], own[it], answers[it]) for it in results}
            advance(values, piece, results)
