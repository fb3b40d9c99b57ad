"""The sentences on a network that was followed from end to end. They are not yet escaped."""

import math

from halfpixel._audit.drift import Drift, OutputDrift
from halfpixel._audit.results import Attempt, Finding, NetworkRun
from halfpixel._text import count_of, some_of


def percent(share: float) -> str:
    """It shows neither 0 nor 100 unless it is so."""
    if math.isinf(share):
        return "beyond measure"
    if 0.995 < share < 1:
        return "over 99%"
    return f"{100 * share:,.0f}%" if share >= 0.095 or not share else f"{100 * share:.2g}%"


def _size(output: OutputDrift) -> str:
    error = output.distance.max_error
    if math.isinf(error):
        return "NaN or infinity"
    if output.step is None:
        return f"up to {error:.3g}"
    return f"up to {count_of(max(round(error / output.step), 1), 'step')}"


def drift_phrase(drift: Drift, goal: str = "the reference run's") -> str:
    """A clause about the outputs."""
    if (worst := drift.worst) is None:
        return "the outputs are not known"
    if worst.other_shape:
        return f"the output {worst.name} has shape {worst.other_shape}"
    if not any(each.distance.differing for each in drift.outputs.values()):
        return f"the outputs equal {goal}"
    if not drift.stands_out:
        return f"the outputs are {goal} to within float rounding"
    name = f"the output {worst.name} is" if len(drift.outputs) > 1 else "the outputs are"
    off = worst.distance.differing if worst.step else worst.distance.standing_out
    parts = [f"{name} {_size(worst)} from {goal}", f"{percent(off / max(worst.total, 1))} differ"]
    if math.isinf(worst.distance.max_error):
        parts[0] = f"{name} NaN or infinite otherwise than {goal}"
    if worst.class_kind == "label":
        share = percent(worst.changed_classes / worst.classes)
        parts.append(f"the largest channel changes at {share} of the pixels")
    elif worst.class_kind and worst.changed_classes:
        parts.append(f"top-1 changes in {worst.changed_classes:,} of {worst.classes:,}")
    elif worst.class_kind:
        parts.append("top-1 stays")
    return "; ".join(parts)


def _goal(run: NetworkRun) -> str:
    return "the source's" if run.origin == "expected" else "the reference run's"


def heading(run: NetworkRun) -> str:
    name = {
        "run": f"{run.label} {run.version}".strip(),
        "nodes": f"{run.label} {run.version}, node by node".strip(),
        "prediction": f"{run.label}, as predicted",
        "dumps": f"the dumps in {run.label}",
        "expected": "the model as it is written",
    }[run.origin]
    return f"{name}, on {count_of(run.samples, 'sample')}"


def verdict(run: NetworkRun) -> str:
    return drift_phrase(run.drift, _goal(run))


def title(finding: Finding) -> str:
    return f"{finding.title} differs, with no cause" if finding.kind == "differs" else finding.title


def where(finding: Finding) -> str:
    names = [node.name for node in finding.nodes]
    return f"{count_of(len(names), 'node')} ({some_of(names)})" if names else ""


def ties_line(finding: Finding) -> str:
    verb = "are" if len(finding.nodes) > 1 else "is"
    line = f"{count_of(len(finding.nodes), 'node')} {verb} off by one step, only at or near ties"
    worst = finding.effect.worst
    if worst is None or not finding.effect.stands_out:
        return line
    return f"{line}; alone, that moves the outputs by {_size(worst)}"


def _attempt(attempt: Attempt, run: NetworkRun) -> str:
    phrase = drift_phrase(attempt.drift, _goal(run))
    if run.origin == "expected":
        return f"with {attempt.change}, {phrase}"
    left = f"it remains in {count_of(attempt.left, 'node')}" if attempt.left else "it is gone"
    return f"with {attempt.change} {left}, and {phrase}"


def details(finding: Finding, run: NetworkRun) -> list[tuple[str, str]]:
    """A label and a sentence, for each thing that is known of it."""
    has_effect = finding.effect.outputs and run.origin != "expected"
    lines = [
        ("worst", finding.worst),
        ("what", finding.sentence),
        ("effect", f"with this alone, {drift_phrase(finding.effect)}" if has_effect else ""),
        ("remedy", finding.remedy),
        *(("tried", _attempt(each, run)) for each in finding.attempts),
    ]
    return [line for line in lines if line[1]]


def fixed_line(run: NetworkRun) -> str:
    if run.origin == "expected":
        return f"in the fixed model, {verdict(run)}"
    left = [title(each) for each in run.findings if each.fails(strict=False)]
    found = f"still has {some_of(left)}" if left else "has no fault"
    return f"in {run.label} the fixed model {found}, and {verdict(run)}"
