"""The failures that a CI job already knows, so that it fails on new ones alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from halfpixel._check.results import JUDGED, Budget, Check, Finding, Outcome, RuntimeResult
from halfpixel._report.baseline_entries import covers, entry_of
from halfpixel._report.baseline_file import ANY_BITS, Section, read_sections, text_of
from halfpixel._suite import SUITE_VERSION, version_of_case
from halfpixel._text import count_of, some_of


def _mismatch(section: Section, check: Check) -> str:
    """Another suite gives the same names to other data. A folder may hold any suite."""
    old, new = section.suite_version, check.suite_version
    if old and new and old != new and not old < new <= SUITE_VERSION:
        return f"it is for suite version {section.suite_version}, not {check.suite_version}"
    if None not in (section.seed, check.seed) and section.seed != check.seed:
        return f"it is for seed {section.seed}, not {check.seed}"
    return ""


def _still_valid(section: Section, check: Check) -> Section:
    """Without the cases whose family has drawn other data since the section was written."""
    old = section.suite_version
    if not old or not check.suite_version or old == check.suite_version:
        return section
    cases = {name: it for name, it in section.cases.items() if version_of_case(name) <= old}
    passed = frozenset(name for name in section.passed if version_of_case(name) <= old)
    return replace(section, cases=cases, passed=passed)


def _has_listed_bits(section: Section, outcome: Outcome) -> bool:
    bits = section.cases[outcome.case].bits if outcome.case in section.cases else ""
    if bits == ANY_BITS:
        return bool(outcome.failures)
    return bool(bits) and bits == outcome.digest


def _updated(section: Section, runtime: RuntimeResult, budget: Budget) -> Section:
    """A case that was not judged tells nothing new, and keeps its entry."""
    cases, passed = dict(section.cases), set(section.passed)
    ran = [outcome for outcome in runtime.outcomes if outcome.verdict != "unjudged"]
    is_whole = {*cases, *passed} <= {outcome.case for outcome in ran}
    for outcome in ran:
        cases.pop(outcome.case, None)
        passed.discard(outcome.case)
        # A job with a milder budget must not take from a strict one the bits that still hold.
        if _has_listed_bits(section, outcome):
            cases[outcome.case] = entry_of(outcome, strict=True)
        elif outcome.failures:
            cases[outcome.case] = entry_of(outcome, budget.strict)
        elif outcome.verdict in JUDGED:
            passed.add(outcome.case)
    stray_crashes = any(outcome.first_crash for outcome in ran)
    stray_crashes |= section.stray_crashes and not is_whole
    return replace(section, cases=cases, passed=frozenset(passed), stray_crashes=stray_crashes)


def _used_to_run(section: Section, runtime: str, outcome: Outcome) -> bool:
    if (known := section.cases.get(outcome.case)) is None:
        return outcome.case in section.passed
    # Version 1 sent these to an operator with another formula. It is the adapter that refuses.
    if (known.from_version, runtime, outcome.operator) == (1, "tensorflow", "QuantizeLinear"):
        return False
    return known.verdict in JUDGED


def _marked(section: Section, runtime: str, outcome: Outcome, budget: Budget) -> Outcome:
    if outcome.is_unjudged and not budget.allow_unjudged:
        return outcome
    if outcome.verdict == "unsupported" and _used_to_run(section, runtime, outcome):
        return replace(outcome, failures=("the baseline shows that it used to run",))
    listed = section.cases.get(outcome.case)
    if not (outcome.failures and listed) or outcome.verdict == "unjudged":
        return outcome
    if covers(listed, outcome, budget.strict):
        return replace(outcome, known=True)
    if budget.strict and outcome.digest and listed.verdict in JUDGED and listed.from_version > 1:
        reason = "its bits are not those that the baseline holds"
        if not listed.bits:
            reason = "the baseline holds no bits, since it was written without --strict"
        return replace(outcome, failures=(reason, *outcome.failures))
    return outcome


def _with_stray_crashes(outcome: Outcome) -> Outcome:
    if not outcome.first_crash:
        return outcome
    failures = ("it crashed after other cases, which the baseline does not know",)
    crash = Outcome(outcome.case, outcome.operator, outcome.features, "crashed")
    return replace(crash, failures=failures, message=outcome.first_crash, seconds=outcome.seconds)


def _findings(runtime: RuntimeResult, outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    """The runtime's own, and one for each kind of failure that only the baseline shows."""
    rest = {outcome.case: outcome for outcome in outcomes}
    for finding in runtime.findings:
        names = [it.case for it in finding.outcomes if rest[it.case].verdict == finding.verdict]
        if names:
            yield replace(finding, outcomes=tuple(map(rest.pop, names)))
    groups = defaultdict(list)
    for outcome in rest.values():
        if outcome.fails:
            groups[outcome.operator, outcome.verdict].append(outcome)
    for (operator, verdict), members in groups.items():
        name = f"{operator}-newly-{verdict}".lower()
        detail = "used to run" if verdict == "unsupported" else "after other cases"
        yield Finding(name, operator, verdict, (), tuple(members), detail=detail)


def _notes(section: Section, outcomes: Sequence[Outcome], budget: Budget) -> Iterator[str]:
    listed = [outcome for outcome in outcomes if outcome.case in section.cases]
    passing = [outcome for outcome in listed if not outcome.failures and not outcome.is_unjudged]
    stale = [outcome for outcome in passing if not _has_listed_bits(section, outcome)]
    refused = sum(outcome.verdict == "unsupported" for outcome in stale)
    if mended := len(stale) - refused:
        yield f"{count_of(mended, 'case')} of the baseline passed; --write-baseline updates it"
    if refused:
        yield f"it refused {count_of(refused, 'case')} of the baseline"
    if any(section.cases[outcome.case].from_version == 1 for outcome in listed):
        lacks = "the bits or the cases that passed" if budget.strict else "the cases that passed"
        yield (
            f"the baseline is of version 1, which had milder rules and does not hold {lacks}; "
            "--write-baseline updates it"
        )


def _applied(section: Section, runtime: RuntimeResult, budget: Budget) -> RuntimeResult:
    outcomes = [_marked(section, runtime.name, outcome, budget) for outcome in runtime.outcomes]
    # A crash was put down to a case that fails. If all such are known, it would pass unseen.
    if not section.stray_crashes and not any(outcome.is_suspect for outcome in outcomes):
        outcomes = list(map(_with_stray_crashes, outcomes))
    return replace(
        runtime,
        outcomes=tuple(outcomes),
        findings=tuple(_findings(runtime, outcomes)),
        notes=(*runtime.notes, *_notes(section, outcomes, budget)),
        baseline_used=True,
    )


@dataclass(frozen=True)
class Baseline:
    sections: Mapping[str, Section] = field(default_factory=dict)  # By the runtime's name.

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        return cls(read_sections(path))

    def text(self) -> str:
        return text_of(self.sections)

    def check_updatable(self, check: Check) -> None:
        """Raises ValueError if the check's entries would take the place of another suite's."""
        for runtime in check.runtimes:
            section = self.sections.get(runtime.name)
            if section and (reason := _mismatch(section, check)):
                raise ValueError(
                    f"its entries for {runtime.name} would be lost, since {reason}; "
                    "name another file"
                )

    def updated_by(self, check: Check) -> "Baseline":
        """Runtimes and cases that the check did not judge keep their entries."""
        self.check_updatable(check)
        sections = dict(self.sections)
        for runtime in check.runtimes:
            if not runtime.judged:
                continue
            section = _still_valid(sections.get(runtime.name, Section(None, None)), check)
            if not check.folder:
                section = replace(section, suite_version=check.suite_version, seed=check.seed)
            sections[runtime.name] = _updated(section, runtime, check.budget)
        return Baseline(sections)

    def applied_to(self, check: Check, name: str) -> Check:
        """Marks the failures that are known, and fails the cases that have ceased to run."""
        runtimes = tuple(self._applied_to(runtime, check) for runtime in check.runtimes)
        return replace(check, runtimes=runtimes, baseline=name)

    def _applied_to(self, runtime: RuntimeResult, check: Check) -> RuntimeResult:
        if (section := self.sections.get(runtime.name)) is None:
            reason = f"it lists {some_of(list(self.sections)) or 'no runtime'}"
        elif not (reason := _mismatch(section, check)):
            return _applied(_still_valid(section, check), runtime, check.budget)
        return replace(runtime, notes=(*runtime.notes, f"the baseline is not used: {reason}"))
