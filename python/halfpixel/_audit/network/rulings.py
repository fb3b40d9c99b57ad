"""Judges one piece, on the inputs that the runtime itself had."""

from dataclasses import dataclass, replace

import numpy as np

from halfpixel._audit import gaps
from halfpixel._audit.disagreement import disagreement, output_of
from halfpixel._audit.drift import Distance, distance_between
from halfpixel._audit.gaps import Gap
from halfpixel._audit.network.pieces import Piece, Values
from halfpixel._audit.results import Kind
from halfpixel._audit.trials import OTHER_CHOICE, is_fragile_choice
from halfpixel._check.results import UNEXPLAINED, Example, Outcome
from halfpixel._explanation import Explanation
from halfpixel._native import Convention
from halfpixel._observed import Array, read_output, with_types
from halfpixel._onnx.graph import reason_of
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER
from halfpixel._operation import Operation

_NEGLIGIBLE_SHARE = 0.01
# A requantizer that moves only this share of the outputs moves those within as much of a tie.
_MOST_NEAR_TIES = 0.05
_NO_CAUSE = "Look at it alone: gold --from writes the node as a case, and check runs that."
_OWN_KERNEL = (
    "The runtime may have an integer kernel of its own for it. If the effect matters, leave the "
    "node out when you quantize the model."
)
_NO_RULES = (
    "Look for an attribute that the runtime reads otherwise, or for a default that the model "
    "leaves out; or have the runtime compute in float32."
)


@dataclass(frozen=True)
class Ruling:
    distance: Distance  # Of its worst output, from the reference on the same inputs.
    total: int
    kind: Kind | None = None  # None if it agrees.
    title: str = ""  # Rulings of one kind and title are one finding.
    causes: tuple[str, ...] = ()
    sentence: str = ""
    remedy: str = ""
    example: Example | None = None  # Where it was judged by its rules.
    gap: Gap | None = None


def _furthest(seen: Values, answers: Values) -> Ruling:
    distances = {name: distance_between(seen[name], answer) for name, answer in answers.items()}
    name = max(distances, key=lambda it: (distances[it].standing_out, distances[it].differing))
    answer = answers[name]
    return Ruling(distances[name], answer.size if isinstance(answer, np.ndarray) else len(answer))


def _lies_between(observed: Array, first: Array, second: Array) -> bool:
    if observed.shape != first.shape:
        return False
    with np.errstate(invalid="ignore"):
        low, high = np.minimum(first, second), np.maximum(first, second)
        return bool(np.all((low <= observed) & (observed <= high)))


def _is_near_ties(quantizer: Operation, codes: Array) -> bool:
    """Whether the rounding of the floats before a QuantizeLinear can give these codes."""
    x = quantizer.data
    itself = distance_between(x, x)
    slack = itself.relative_slack * np.abs(x) + itself.absolute_slack
    low, high = (quantizer.on(it.astype(x.dtype)).run()[0] for it in (x - slack, x + slack))
    return _lies_between(codes, low, high)


def by_comparison(piece: Piece, last: Operation | None, seen: Values, answers: Values) -> Ruling:
    """For a piece with no rules, or for several that could only be seen together."""
    ruling = _furthest(seen, answers)
    if not ruling.distance.standing_out:
        return ruling
    is_quantizer = last is not None and last.operator == QUANTIZER
    if last and is_quantizer and _is_near_ties(last, seen[piece.writes[0]]):
        return replace(ruling, kind="ties")
    is_one_step = is_quantizer and ruling.distance.max_error <= 1
    return replace(ruling, kind="differs", remedy=_OWN_KERNEL if is_one_step else _NO_RULES)


def _is_only_at_ties(piece: Piece, operation: Operation, found: Explanation, y: Array) -> bool:
    if "int" not in y.dtype.name:
        # A FakeQuantize's step is a float. A DequantizeLinear's precision is only a last bit.
        is_step = not piece.is_layer and operation.operator != DEQUANTIZER
        return is_step and found.verdict == "allowed"
    if found.differences.max_error > 1 or found.observed_shape != found.expected_shape:
        return False
    share = found.differences.count / max(found.differences.total, 1)
    if found.verdict == "rounding" or (found.verdict == "allowed" and share < _MOST_NEAR_TIES):
        return True
    may_pass = piece.is_unit or piece.is_layer or found.verdict == "allowed"
    return may_pass and "output-type" not in found.causes and _lies_between(y, *operation.bounds())


def _named(ruling: Ruling, found: Explanation) -> Ruling:
    """By the largest cause of each explanation that fits."""
    if not found.fits:
        return replace(
            ruling, kind="fault", title=UNEXPLAINED, causes=(UNEXPLAINED,), remedy=_NO_CAUSE
        )
    leads = [fit.causes[0] for fit in found.fits if len(fit.causes) == len(found.fits[0].causes)]
    words = (it.name + f" {it.attribute}={it.value}" * bool(it.attribute) for it in leads)
    is_overflow = all((it.name, it.value) == ("accumulator-width", "32") for it in leads)
    others = (it for it in found.fits[0].causes[1:] if it.share > _NEGLIGIBLE_SHARE)
    return replace(
        ruling,
        kind="unseen" if is_overflow and not any(others) else "fault",  # Until a replay shows it.
        title=" or ".join(dict.fromkeys(words)),
        causes=tuple(dict.fromkeys(each.name for each in leads)),
        sentence=leads[0].sentence,
        remedy=leads[0].remedy,
    )


def _outcome(piece: Piece, operation: Operation, found: Explanation) -> Outcome:
    first = [cause.name for cause in found.fits[0].causes] if found.fits else found.causes
    return Outcome(
        piece.name,
        operation.operator,
        (),
        found.verdict,
        causes=tuple(dict.fromkeys(first)),
        rivals=tuple(name for name in found.causes if name not in first),
        message=str(found),
        differing=found.differences.count,
        total=found.differences.total,
        max_error=found.differences.max_error,
        mean_bias=found.differences.mean_bias,
        non_finite=found.differences.non_finite,
    )


def _against(ruling: Ruling, operation: Operation, y: Array, source: Convention) -> Ruling:
    """The causes of a difference from the answer are not those of a difference from the source."""
    try:
        phrase = disagreement(operation, y, output_of(operation, source))
    except (TypeError, ValueError) as error:  # The ruling on the answer then stands.
        return replace(ruling, gap=gaps.unmodelled_source(source.name, reason_of(error)))
    plain = Ruling(ruling.distance, ruling.total, example=ruling.example)
    if not phrase:
        return plain
    if (
        operation.schema.is_layer
        and ruling.kind in (None, "ties")
        and plain.distance.max_error <= 1
    ):
        return replace(plain, kind="ties")
    if operation.schema.is_layer and ruling.kind in ("fault", "unseen"):
        return ruling
    return replace(
        plain,
        kind="fault",
        title=f"not as in {source.name}",
        sentence=f"against {source.name}, {phrase}",
        remedy="Let --fix restate the node, or quantize the model for this runtime.",
    )


def by_rules(
    piece: Piece, operation: Operation, seen: Values, answers: Values, against: Convention | None
) -> Ruling:
    ruling = _furthest(seen, answers)
    own = list(answers.values()) if against is None else operation.run()
    names = [name for name in (piece.step.outputs if piece.step else ()) if name]
    try:
        read = [
            read_output(seen[name], it, repr(name)) for name, it in zip(names, own, strict=False)
        ]
        found = with_types(operation.explain([y for y, _ in read]), [other for _, other in read])
    except (TypeError, ValueError):  # It cannot be read as this operator's output at all.
        return by_comparison(piece, None, seen, answers)
    y, outcome = read[0][0], _outcome(piece, operation, found)
    is_choice = found.verdict == "allowed" and is_fragile_choice(operation.operator)
    if found.verdict == "exact":
        pass
    elif not (is_choice and not piece.is_unit) and _is_only_at_ties(piece, operation, found, y):
        ruling = replace(ruling, kind="ties")
    elif found.verdict == "wrong" or is_choice or "int" in y.dtype.name:
        ruling = _named(ruling, found)
    if against and len(own) == 1:
        ruling = _against(ruling, operation, y, against)
    if ruling.kind in ("fault", "unseen"):
        is_sources = bool(against) and not ruling.causes
        failures = [ruling.sentence] if is_sources else found.failures() or [OTHER_CHOICE]
        outcome = replace(outcome, failures=tuple(failures))
    example = Example(
        outcome, operation.opset, operation.attributes, operation.operands, own[0], y, ""
    )
    return replace(ruling, example=example)
