"""Runs one case, again after other data, and gives it a verdict."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from halfpixel._check.comparing import (
    answer_of,
    digest_of,
    fractional_shift,
    left_over,
    same,
    stuck,
)
from halfpixel._check.results import BY_SEVERITY, UNEXPLAINED, UNWRITTEN, Budget, Outcome
from halfpixel._check.runner import Crashed, Outputs, Refused, Runner, Unjudged, Unreadable
from halfpixel._explanation import Explanation, Fit
from halfpixel._native import Convention
from halfpixel._observed import Uncertainty
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.judging import Run
from halfpixel._suite import Case, Skipped, with_other_data

_CERTAIN = Uncertainty()
_NOT_JUDGED = "it was not judged, which --allow-unjudged accepts"


@dataclass(frozen=True, order=True)
class Label:
    """What a finding's cases share. `detail` splits a cause that stands for many faults."""

    causes: tuple[str, ...] = ()
    detail: str = ""


@dataclass(frozen=True)
class Trial:
    outcome: Outcome
    labels: tuple[Label, ...] = ()  # Each fits, simplest first. Empty if there is nothing to find.
    runs: Sequence[Case] = ()  # What shows the fault, in order. The last gave `observed`.
    observed: Outputs | None = None
    worked_element: str = ""
    candidates: tuple[Label, ...] = ()  # They fit too, but this case alone is too little evidence.
    after_others: bool = False  # It crashed, in a process that had run other cases.


def _outcome(case: Case, **fields: Any) -> Outcome:
    return Outcome(case.name, case.operator, case.features, **fields)


def _severity(trial: Trial) -> tuple[bool, int, float]:
    outcome = trial.outcome
    return bool(outcome.failures), BY_SEVERITY.index(outcome.verdict), outcome.max_error


def _worst(trials: Sequence[Trial]) -> Trial:
    """Of the parts of one case. One that was not judged still counts behind a wrong one."""
    worst = max(trials, key=_severity)
    unjudged = [trial.outcome for trial in trials if trial.outcome.verdict == "unjudged"]
    if worst.outcome.verdict != "wrong" or not unjudged:
        return worst
    gaps = tuple(outcome.message.partition("\n")[0] for outcome in unjudged)
    return replace(worst, outcome=replace(worst.outcome, gaps=gaps))


def with_note(trial: Trial, note: str) -> Trial:
    message = f"{trial.outcome.message}\nnote: {note}".lstrip()
    return replace(trial, outcome=replace(trial.outcome, message=message))


def _unreadable(case: Case, reason: str, observed: Outputs | None = None) -> Trial:
    failures = ("the output cannot be compared with the answer",)
    fields = {"causes": (UNEXPLAINED,), "failures": failures, "message": reason}
    if observed is not None:
        fields["digest"] = digest_of(observed)
    label = Label((UNEXPLAINED,), "unreadable")
    return Trial(_outcome(case, verdict="wrong", **fields), (label,), [case], observed)


def _first_causes(explanation: Explanation) -> tuple[str, ...]:
    if not explanation.fits:
        return tuple(explanation.causes)
    return tuple(dict.fromkeys(cause.name for cause in explanation.fits[0].causes))


def _label(fit: Fit) -> Label:
    return Label(
        tuple(dict.fromkeys(cause.name for cause in fit.causes)),
        " ".join(sorted(cause.attribute for cause in fit.causes if cause.attribute)),
    )


def _labels(case: Case, explanation: Explanation) -> tuple[Label, ...]:
    if explanation.verdict == "exact":
        return ()
    if explanation.verdict == "unjudged":
        return (Label((), "too few digits"),)
    if UNWRITTEN in _first_causes(explanation):
        return (Label((UNWRITTEN,)),)  # Whatever else is wrong with the rest, this comes first.
    labels = [_label(fit) for fit in explanation.fits if fit.allowed == explanation.fits[0].allowed]
    if labels or explanation.verdict != "wrong":
        return tuple(dict.fromkeys(labels)) or (Label(tuple(explanation.causes)),)
    if explanation.observed_shape != explanation.expected_shape:
        return (Label((UNEXPLAINED,), "shape"),)
    return (Label((UNEXPLAINED,), case.settings().get("mode", "")),)


@dataclass(frozen=True)
class Judge:
    runner: Runner
    budget: Budget
    again: bool  # Whether to run each case again after other data.
    against: Convention | None = None  # Its bits take the answer's place.

    def isolated(self) -> "Judge":
        return replace(self, runner=self.runner.isolated())

    def trial(self, case: Case | Skipped) -> Trial:
        if isinstance(case, Skipped):
            operator = case.operators[0] if case.operators else "Other"
            return self._unjudged(
                Outcome(case.name, operator, (), "unjudged"), "skipped", case.reason
            )
        runs = [case]
        if self.again and self.runner.takes_new_cases:
            runs += [with_other_data(case), case]
        if self.against:
            try:
                runs = [each.with_bits_of(self.against) for each in runs]
            except (TypeError, ValueError) as error:
                return self._unjudged(_outcome(case, verdict="unjudged"), "unmodelled", str(error))
            case = runs[0]
        outputs: list[Outputs] = []
        started = time.perf_counter()
        try:
            # Not list(): what came before an exception counts.
            for each in self.runner.run(runs):
                outputs.append(each)
        except (Refused, Crashed, Unreadable, Unjudged) as error:
            seconds = time.perf_counter() - started
            trial = self._cut_short(runs, outputs, error)
        else:
            seconds = time.perf_counter() - started
            if len(runs) > 1:
                trial = self._of_three_runs(runs, outputs)
            else:
                trial = self._of_run(case, outputs[0])
            trial = self._with_gaps(trial, [gap for each in outputs for gap in each.gaps])
        return replace(trial, outcome=replace(trial.outcome, seconds=seconds))

    def _unjudged(self, outcome: Outcome, detail: str, reason: str) -> Trial:
        failures = () if self.budget.allow_unjudged else (_NOT_JUDGED,)
        outcome = replace(outcome, verdict="unjudged", failures=failures, message=reason)
        return Trial(outcome, (Label((), detail),))

    def _with_gaps(self, trial: Trial, reasons: Sequence[str]) -> Trial:
        """What was judged keeps its verdict only if that fails, so that a gap hides no fault."""
        gaps = tuple(dict.fromkeys(reasons))
        if not gaps or trial.outcome.verdict == "unjudged":
            return trial
        outcome = replace(trial.outcome, gaps=gaps)
        if outcome.failures:
            return with_note(replace(trial, outcome=outcome), f"not judged: {'; '.join(gaps)}")
        reason = "\n".join([*gaps, f"note: the rest is {outcome.verdict}"])
        return self._unjudged(replace(outcome, causes=(), rivals=()), "in part", reason)

    def _of_refusal(self, case: Case, reason: str) -> Trial:
        outcome = _outcome(case, verdict="unsupported", message=reason)
        if case.is_users:
            return self._unjudged(outcome, "refused", reason)
        if not self.budget.strict:
            return Trial(outcome)
        failures = ("the verdict is unsupported, and only exact passes when strict",)
        return Trial(replace(outcome, failures=failures), (Label(),), [case])

    def _cut_short(self, runs: list[Case], outputs: list[Outputs], error: Exception) -> Trial:
        case = runs[0]
        when = "on other data" if len(outputs) == 1 else "when it was run again"
        if isinstance(error, Refused | Unjudged) and outputs:
            gap = f"it gave nothing to judge {when}, a run that --once leaves out: {error}"
            return self._with_gaps(self._of_run(case, outputs[0]), [*outputs[0].gaps, gap])
        if isinstance(error, Refused):
            return self._of_refusal(case, str(error))
        if isinstance(error, Unjudged):
            return self._unjudged(_outcome(case, verdict="unjudged"), "no output", str(error))
        if isinstance(error, Crashed):
            failures = (f"the runtime {error.how}",)
            outcome = _outcome(case, verdict="crashed", failures=failures, message=str(error))
            trial = Trial(outcome, (Label((), error.how),), after_others=error.after_others)
        else:
            trial = _unreadable(case, str(error))
        if outputs:
            trial = with_note(trial, f"the case's first run gave an output; this was {when}")
        return replace(trial, runs=runs[: len(outputs) + 1])

    def _of_run(self, case: Case, observed: Outputs) -> Trial:
        return _worst([self._of_outputs(case, each) for each in (observed, *observed.others)])

    def _of_outputs(self, case: Case, observed: Outputs) -> Trial:
        answer = answer_of(case)
        # Digits that read as the answer may stand for other values too.
        doubted = {
            name
            for name, array in observed.arrays.items()
            if observed.uncertainties.get(name, _CERTAIN) != _CERTAIN
            or not same(Outputs({name: array}), answer)
        }
        if not doubted:
            return Trial(_outcome(case, verdict="exact", total=case.first_expected.size))
        run = Run(Graph(case.model), case.inputs, 1, self.against)
        nodes = [node for node in run.graph.nodes if doubted.intersection(node.outputs)]
        if doubted.difference(*(node.outputs for node in nodes)):
            return _unreadable(case, "an output that is a constant or an input differs", observed)
        trials = []
        for node in nodes:
            arrays = {name: each for name, each in observed.arrays.items() if name in node.outputs}
            uncertainty = observed.uncertainties.get(node.outputs[0], _CERTAIN)
            try:
                explanation = run.explain(arrays, uncertainty)
            except (TypeError, ValueError) as error:
                return _unreadable(case, str(error).removeprefix("explain: "), observed)
            trials.append(self._of_explanation(case, observed, explanation))
        return _worst(trials)

    def _of_explanation(self, case: Case, observed: Outputs, explanation: Explanation) -> Trial:
        labels = _labels(case, explanation)
        causes = _first_causes(explanation)
        differences = explanation.differences
        outcome = _outcome(
            case,
            verdict=explanation.verdict,
            causes=causes,
            rivals=tuple(name for name in explanation.causes if name not in causes),
            failures=tuple(explanation.failures(**asdict(self.budget))),
            message=str(replace(explanation, notes=[*observed.notes, *explanation.notes])),
            differing=differences.count,
            total=differences.total,
            max_error=differences.max_error,
            mean_bias=differences.mean_bias,
            non_finite=differences.non_finite,
            digest=digest_of(observed),
            fractional_shift=None if self.against else fractional_shift(case),
        )
        if not labels:
            return Trial(outcome)
        is_allowed = explanation.verdict == "allowed"
        candidates = tuple(_label(it) for it in explanation.candidates if it.allowed == is_allowed)
        return Trial(outcome, labels, [case], observed, explanation.worked_element, candidates)

    def _of_three_runs(self, runs: list[Case], outputs: list[Outputs]) -> Trial:
        """The runs are of the case, of other data, and of the case again."""
        before, between, after = outputs
        trial = self._of_run(runs[0], before)
        if before.arrays.keys() != after.arrays.keys() or not same(before, after):
            second = replace(self._of_run(runs[0], after), runs=runs)
            count = left_over(runs[1], before, between, after)
            if count and second.outcome.verdict == "wrong":
                return self._unwritten(second, count)
            worse = max(trial, second, key=_severity)
            worse = replace(worse, outcome=replace(worse.outcome, digest=""))
            return with_note(worse, "the output changed when the case was run after other data")
        # A buffer that held the right answer by chance gives it in both runs of the case.
        if trial.outcome.verdict != "wrong" and (count := stuck(runs[0], runs[1], before, between)):
            second = self._of_run(runs[1], between)
            outcome = second.outcome
            all_stuck = outcome.causes == (UNEXPLAINED,) and outcome.differing == count
            if UNWRITTEN in outcome.causes or all_stuck:
                named = replace(outcome, case=runs[0].name, features=runs[0].features)
                second = with_note(replace(second, outcome=named), "this is with other data")
                return self._unwritten(replace(second, runs=runs[:2]), count)
        return trial

    def _unwritten(self, trial: Trial, count: int) -> Trial:
        """Values that are the last run's outrank whatever else happens to fit them."""
        outcome = trial.outcome
        lines = outcome.message.splitlines()
        kept = [line for line in lines if line.startswith(("where:", "note:"))]
        cause = f"cause: {UNWRITTEN}. {count} of the elements keep the values of the run before."
        failures = [line for line in outcome.failures if "causes to fail on" not in line]
        if UNWRITTEN in self.budget.fail_on:
            failures.append(f"{UNWRITTEN} is among the causes to fail on")
        outcome = replace(
            outcome,
            causes=(UNWRITTEN,),
            rivals=(),
            failures=tuple(failures),
            message="\n".join([lines[0], cause, *kept]),
        )
        return replace(trial, outcome=outcome, labels=(Label((UNWRITTEN,)),), worked_element="")
