"""Groups the cases that differ by cause, and shrinks one of each group."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from halfpixel._check.comparing import first_array
from halfpixel._check.judging import Judge, Label, Trial, with_note
from halfpixel._check.results import BY_SEVERITY, UNEXPLAINED, Example, Finding, Verdict
from halfpixel._suite import smaller

# An example of about this many elements makes a good picture, and is quick to shrink.
_PICTURE_SIZE = 500
_MOST_ATTEMPTS = 400
_LEAST_WITNESSES = 2
# Our own share of a shrinking. Garbage is slow to explain, since every cause is tried on it.
_MOST_CPU_SECONDS = 4


@dataclass(frozen=True)
class Group:
    operator: str
    verdict: Verdict
    label: Label
    trials: Sequence[Trial]

    @property
    def name(self) -> str:
        words = (self.operator, self.verdict, *self.label.causes, self.label.detail)
        return re.sub(r"[^a-z0-9_]+", "-", " ".join(words).lower()).strip("-")

    @property
    def fails(self) -> bool:
        return any(trial.outcome.failures for trial in self.trials)


def pooled(trials: Sequence[Trial]) -> list[Trial]:
    """A case's candidate is its cause, if other cases name that and it fits more than any rival."""

    def keys(trial: Trial, labels: Iterable[Label]) -> list[tuple[str, Verdict, Label]]:
        return [(trial.outcome.operator, trial.outcome.verdict, label) for label in labels]

    named = Counter(key for it in trials if len(it.labels) == 1 for key in keys(it, it.labels))
    fitting = Counter(key for it in trials for key in keys(it, {*it.labels, *it.candidates}))

    def settled(trial: Trial) -> Trial:
        proven = [key for key in keys(trial, trial.candidates) if named[key] >= _LEAST_WITNESSES]
        own = [key for key in keys(trial, trial.labels) if UNEXPLAINED not in key[2].causes]
        best = max([*own, *proven], key=fitting.__getitem__, default=None)
        if best is None or best in own:
            return trial
        label, outcome = best[2], trial.outcome
        rivals = [
            it
            for it in (*outcome.causes, *outcome.rivals)
            if it not in (UNEXPLAINED, *label.causes)
        ]
        note = f"{' + '.join(label.causes)} fits too, and is named by {named[best]} other cases"
        outcome = replace(outcome, causes=label.causes, rivals=tuple(rivals))
        return with_note(
            replace(trial, outcome=outcome, labels=(label, *(key[2] for key in own))), note
        )

    return list(map(settled, trials))


def grouped(trials: Iterable[Trial]) -> list[Group]:
    """A case that several causes fit joins the one that fits most of its operator and verdict."""
    differing = [trial for trial in trials if trial.labels]
    support = Counter(
        (each.outcome.operator, each.outcome.verdict, label)
        for each in differing
        for label in each.labels
    )
    members = defaultdict(list)
    for trial in differing:
        operator, verdict = trial.outcome.operator, trial.outcome.verdict
        label = max(trial.labels, key=lambda each: support[operator, verdict, each])
        members[operator, verdict, label].append(trial)
    groups = [Group(*key, trials) for key, trials in members.items()]
    return sorted(
        groups,
        key=lambda each: (not each.fails, -BY_SEVERITY.index(each.verdict), -len(each.trials)),
    )


def _clarity(trial: Trial, label: Label) -> tuple[bool, bool, bool, int, float]:
    """Least for a case that fails on its own, that no other cause fits, and suits a picture."""
    size = max(trial.runs[-1].first_expected.size, 1)
    misfit = max(size / _PICTURE_SIZE, _PICTURE_SIZE / size)
    return (
        not trial.outcome.failures or trial.after_others,
        label in trial.candidates,
        trial.labels[0] != label,
        len(trial.labels),
        misfit,
    )


def _shows_the_same(candidate: Trial, original: Trial, label: Label) -> bool:
    """Shrinking must not drift to another fault, nor to a case that another explains better."""
    return (
        candidate.outcome.verdict == original.outcome.verdict
        and bool(candidate.outcome.failures) >= bool(original.outcome.failures)
        and label in candidate.labels[: original.labels.index(label) + 1]
        and (UNEXPLAINED not in label.causes or set(candidate.candidates) <= {*original.candidates})
    )


def _shrunk(judge: Judge, trial: Trial, label: Label, seconds: float) -> Trial:
    # Only a fault that needed the later runs pays for them.
    judge = replace(judge, again=len(trial.runs) > 1)
    deadline, cpu_deadline = time.monotonic() + seconds, time.thread_time() + _MOST_CPU_SECONDS
    smallest = trial
    candidates = smaller(trial.runs[0])
    for _ in range(_MOST_ATTEMPTS):
        case = next(candidates, None)
        if case is None or time.monotonic() > deadline or time.thread_time() > cpu_deadline:
            break
        attempt = judge.trial(case)
        if attempt.after_others and trial.outcome.verdict == "crashed":
            attempt = judge.isolated().trial(case)
        if _shows_the_same(attempt, trial, label):
            smallest, candidates = attempt, smaller(case)
    return smallest


def _example(trial: Trial) -> Example:
    case = trial.runs[-1]
    return Example(
        trial.outcome,
        case.opset,
        case.attributes,
        case.operands,
        case.first_expected,
        None if trial.observed is None else first_array(trial.observed),
        trial.worked_element,
    )


def finding_of(group: Group, judge: Judge | None, seconds: float | None) -> Finding:
    """`seconds` limits the shrinking; None leaves it out. With no judge, nothing is run."""
    outcomes = tuple(trial.outcome for trial in group.trials)
    finding = Finding(
        group.name,
        group.operator,
        group.verdict,
        group.label.causes,
        outcomes,
        detail=group.label.detail,
    )
    if group.verdict == "unjudged":  # It has no fault to show.
        return finding
    example = min(group.trials, key=lambda trial: _clarity(trial, group.label))
    smallest = None
    if judge and seconds is not None and judge.runner.takes_new_cases:
        smallest = _shrunk(judge, example, group.label, seconds)
    shown = smallest or example
    return replace(
        finding,
        example=_example(example),
        smallest=_example(smallest) if smallest else None,
        script=judge.runner.script(shown.runs, shown.outcome.message) if judge else "",
    )
