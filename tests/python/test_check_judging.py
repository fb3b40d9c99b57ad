"""Verdicts over three runs, grouping and shrinking, with runtimes that are plain functions."""

import numpy as np
import pytest

from check_cases import resize_case
from halfpixel._check.findings import finding_of, grouped
from halfpixel._check.judging import Judge, Label, Trial
from halfpixel._check.results import Budget, Outcome
from halfpixel._check.runner import Crashed, Outputs, Refused, Runner

FROM_SIZES = {"scale": "from_sizes"}


class Function(Runner):
    """`give` takes a case, and what the earlier runs of its model gave."""

    def __init__(self, give):
        super().__init__("function")
        self.give = give

    def run(self, cases):
        earlier = []
        for case in cases:
            earlier.append(self.give(case, earlier))
            yield Outputs({next(iter(case.expected)): earlier[-1]})


def right(case, like=None):
    return next(iter(case.answer(like).values())).copy()


def judge_of(give, again=True, **budget):
    return Judge(Function(give), Budget(**budget), again)


def outcome_of(give, case=None, **options):
    return judge_of(give, **options).trial(case or resize_case()).outcome


def test_the_answer_is_exact_with_any_nan():
    x = np.float32([[[[1, np.nan], [3, 4]]]])

    def give(case, _):
        y = right(case)
        y[np.isnan(y)] = -np.nan
        return y

    assert outcome_of(give, resize_case(x=x), strict=True).verdict == "exact"


def test_a_zero_of_the_other_sign_is_not_exact():
    x = np.float32([[[[1, 0], [3, 4]]]])
    outcome = outcome_of(
        lambda case, _: np.copysign(right(case), right(case) - 0.5), resize_case(x=x)
    )
    assert outcome.verdict != "exact"


def skips_scattered_elements_after_the_first_run(case, earlier):
    y = right(case)
    if len(earlier) == 2:
        y.flat[::7] = earlier[-1].flat[::7]
    return y


def writes_scattered_elements_once(case, earlier):
    y = right(case)
    if earlier:
        y.flat[::7] = earlier[0].flat[::7]
    return y


def keeps_its_first_output(case, earlier):
    return earlier[0] if earlier else right(case)


@pytest.mark.parametrize(
    "give",
    [
        skips_scattered_elements_after_the_first_run,
        writes_scattered_elements_once,
        keeps_its_first_output,
    ],
)
def test_only_the_later_runs_expose_unwritten_output(give):
    assert outcome_of(give, again=False).verdict == "exact"
    outcome = outcome_of(give, fail_on=("unwritten-output",))
    assert (outcome.case, outcome.verdict) == ("case", "wrong")
    assert outcome.causes == ("unwritten-output",)
    assert outcome.failures[-1] == "unwritten-output is among the causes to fail on"


def test_an_output_that_changes_otherwise_is_not_called_unwritten():
    def give(case, earlier):
        y = right(case)
        y.flat[3::11] += 1000 * (len(earlier) == 2)
        return y

    outcome = outcome_of(give)
    assert (outcome.verdict, outcome.causes) == ("wrong", ("unexplained",))
    assert "changed when the case was run after other data" in outcome.message


def test_a_crash_on_other_data_counts_and_a_refusal_leaves_it_unjudged():
    def raising(error):
        def give(case, earlier):
            if earlier:
                raise error
            return right(case)

        return give

    trial = judge_of(raising(Crashed("died", "it fell"))).trial(resize_case())
    assert (trial.outcome.verdict, len(trial.runs)) == ("crashed", 2)
    assert "on other data" in trial.outcome.message
    assert outcome_of(raising(Refused("no"))).verdict == "unjudged"
    assert outcome_of(raising(Refused("no")), again=False).verdict == "exact"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda y: y[..., 1:], "shape"),
        (lambda y: y.astype(np.float64) + 1e-9, "has type float64"),
        (lambda y: y.astype(str), "has type <U"),
        (lambda y: y[0, 0, 0, 0, ...], "shape"),
    ],
)
def test_another_shape_or_type_fails_under_any_budget(change, words):
    outcome = outcome_of(lambda case, _: change(right(case)), max_error=1e9)
    assert (outcome.verdict, outcome.fails) == ("wrong", True)
    assert words in outcome.message


@pytest.mark.parametrize(
    ("budget", "fails"),
    [
        ({}, False),
        ({"strict": True}, True),
        ({"fail_on": ("truncation",)}, True),
        ({"fail_on": ("overflow",)}, False),
        ({"max_error": 1}, False),
        ({"max_error": 0.5}, True),
        ({"max_bias": 0.1}, True),
    ],
)
def test_budgets(budget, fails):
    case = resize_case(dtype=np.uint8, mode="linear")
    outcome = outcome_of(lambda case, _: right(case, "onnxruntime"), case, **budget)
    assert (outcome.verdict, outcome.causes, outcome.fails) == ("allowed", ("truncation",), fails)


def test_a_case_that_two_causes_fit_joins_the_commoner():
    def trial(name, *causes, operator="Resize"):
        labels = tuple(Label((cause,)) for cause in causes)
        return Trial(Outcome(name, operator, (), "wrong"), labels)

    trials = [
        trial("a", "tie-rule", "truncation"),
        trial("b", "truncation"),
        trial("c", "tie-rule", "truncation", operator="QuantizeLinear"),
        Trial(Outcome("d", "Resize", (), "exact")),
        # Cases of another verdict are another fault, however many they are.
        *[Trial(Outcome("e", "Resize", (), "allowed"), (Label(("tie-rule",)),))] * 3,
    ]
    groups = {each.name: [it.outcome.case for it in each.trials] for each in grouped(trials)}
    assert groups.pop("resize-allowed-tie-rule") == ["e"] * 3
    assert groups == {"resize-wrong-truncation": ["a", "b"], "quantizelinear-wrong-tie-rule": ["c"]}


def test_a_garbage_tail_is_one_finding_whatever_else_is_wrong():
    def with_tail(like):
        def give(case, _):
            y = right(case, like)
            y.flat[-100:] = 1e9
            return y

        return judge_of(give, again=False).trial(resize_case())

    (group,) = grouped([with_tail(None), with_tail(FROM_SIZES)])
    assert group.name == "resize-wrong-unwritten-output"
    assert "scale-from-sizes" in group.trials[1].outcome.causes


def finding_for(give, case, seconds=600):
    judge = judge_of(give)
    (group,) = grouped([judge.trial(case)])
    return finding_of(group, judge, seconds)


def test_a_finding_shrinks_and_keeps_its_cause():
    finding = finding_for(lambda case, _: right(case, FROM_SIZES), resize_case())
    assert finding.causes == finding.smallest.outcome.causes == ("scale-from-sizes",)
    assert finding.example.inputs["X"].size == 60
    assert finding.smallest.inputs["X"].size <= 5
    assert not np.array_equal(finding.smallest.observed, finding.smallest.expected)


def test_shrinking_does_not_drift_to_another_fault():
    def give(case, _):
        if case.data.size < 12:
            raise Crashed("died", "too small")
        return right(case, FROM_SIZES)

    smallest = finding_for(give, resize_case()).smallest
    assert smallest.outcome.verdict == "wrong"
    assert 12 <= smallest.inputs["X"].size < 60


def test_a_crash_shrinks_too():
    def give(case, _):
        if case.data.shape[-1] >= 3:
            raise Crashed("died", "too wide")
        return right(case)

    assert finding_for(give, resize_case()).smallest.inputs["X"].shape == (1, 1, 1, 3)


def test_a_fault_of_the_later_runs_shrinks_with_them():
    smallest = finding_for(keeps_its_first_output, resize_case()).smallest
    assert smallest.outcome.causes == ("unwritten-output",)
    assert smallest.inputs["X"].size < 60
