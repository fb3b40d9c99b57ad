"""The sentences that several kinds of report share. They are not yet escaped."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Literal

from halfpixel._check.results import VERDICTS, Budget, Check, Finding, RuntimeResult, Verdict
from halfpixel._text import count_of, printable

Status = Literal["fails", "known", "passes"]
_STATUSES: tuple[Status, ...] = ("fails", "known", "passes")

NOTHING_JUDGED = "no case was judged"


def printable_lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs()) for line in text.splitlines())


def counts_phrase(counts: Mapping[Verdict, int]) -> str:
    return ", ".join(f"{counts[name]:,} {name}" for name in VERDICTS if counts.get(name))


def settings_phrase(runtime: RuntimeResult) -> str:
    return ", ".join(f"{key} {value}" for key, value in runtime.settings.items())


def source_phrase(check: Check) -> str:
    cases = count_of(max((len(runtime.outcomes) for runtime in check.runtimes), default=0), "case")
    if check.suite_version is not None:
        cases += f" of suite version {check.suite_version}, seed {check.seed}"
    elif check.folder:
        cases += f" from {check.folder}"
    return f"{cases}, against {check.against}" if check.against else cases


def budget_phrase(budget: Budget) -> str:
    """As the flags that set it; empty for the default."""
    switches = {"--strict": budget.strict, "--allow-unjudged": budget.allow_unjudged}
    limits = {"--max-error": budget.max_error, "--max-bias": budget.max_bias}
    return " ".join(
        [
            *(flag for flag, is_given in switches.items() if is_given),
            *(f"--fail-on {cause}" for cause in budget.fail_on),
            *(f"{flag} {limit:g}" for flag, limit in limits.items() if limit is not None),
        ]
    )


def _failures_phrase(runtime: RuntimeResult, check: Check) -> str:
    """Empty if the runtime passes."""
    unjudged = 0 if check.budget.allow_unjudged else runtime.unjudged
    failing = [outcome for outcome in runtime.outcomes if outcome.fails]
    if unjudged:
        failing = [outcome for outcome in failing if outcome.verdict != "unjudged"]
    counts = []
    if failing:
        counts.append(count_of(len(failing), "new failure" if check.baseline else "case"))
    if unjudged:
        counts.append(count_of(unjudged, "unjudged case"))
    if not counts:
        return "" if runtime.judged else f"{NOTHING_JUDGED} in {runtime.name}"
    rest = "" if runtime.judged else f", and {NOTHING_JUDGED}"
    return f"{' and '.join(counts)} in {runtime.name}{rest}"


def conclusion(check: Check) -> str:
    """Follows the word "passes" or "fails"."""
    runtimes = check.runtimes
    parts = [phrase for runtime in runtimes if (phrase := _failures_phrase(runtime, check))]
    if not parts:
        judged = sum(runtime.judged for runtime in runtimes)
        refused = sum(runtime.counts["unsupported"] for runtime in runtimes)
        rest = f", {count_of(refused, 'case')} refused" if refused else ""
        parts.append(f"{count_of(judged, 'output')} judged{rest}")
    if check.is_interrupted:
        parts.insert(0, "it was interrupted, so the other cases were not judged")
    if unjudged := sum(runtime.unjudged for runtime in runtimes):
        if check.budget.allow_unjudged:
            parts.append(f"{count_of(unjudged, 'unjudged case')} accepted")
        elif all(runtime.judged for runtime in runtimes):
            parts.append("--allow-unjudged accepts what was not judged")
    if known := sum(outcome.known for runtime in runtimes for outcome in runtime.outcomes):
        parts.append(f"{count_of(known, 'known failure')} in the baseline {check.baseline}")
    if check.baseline and (unused := [it.name for it in runtimes if not it.baseline_used]):
        parts.append(f"the baseline {check.baseline} was not used for {', '.join(unused)}")
    return "; ".join(parts)


def status_of(finding: Finding) -> Status:
    if finding.fails:
        return "fails"
    return "known" if any(outcome.known for outcome in finding.outcomes) else "passes"


def ordered_findings(runtime: RuntimeResult) -> list[Finding]:
    """A baseline may have changed which of them fail."""
    return sorted(runtime.findings, key=lambda finding: _STATUSES.index(status_of(finding)))


def title_of(finding: Finding) -> str:
    words = [" + ".join(finding.causes), finding.detail]
    name = ", ".join(filter(None, words))
    return f"{finding.operator}: {name}" if name else finding.operator


def extent_of(finding: Finding) -> str:
    """How many cases, and how far off."""
    outcomes = finding.outcomes
    phrase = count_of(len(outcomes), "case")
    failing = sum(outcome.fails for outcome in outcomes)
    if failing and any(outcome.known for outcome in outcomes):
        phrase += f" ({failing:,} new)"
    elif 0 < failing < len(outcomes):
        phrase += f" ({failing:,} failing)"
    # The errors of rounding tell only how large the data is.
    if finding.verdict in ("rounding", "unjudged"):
        return phrase
    if error := max((outcome.max_error for outcome in outcomes), default=0):
        phrase += f", off by up to {error:.3g}"
    if any(outcome.non_finite for outcome in outcomes):
        phrase += ", with NaNs or infinities"
    return phrase


def refusals_of(runtime: RuntimeResult) -> list[tuple[str, int]]:
    """A message for each reason, and its count. Messages that differ only in numbers are one."""
    groups: dict[str, list[str]] = defaultdict(list)
    for outcome in runtime.outcomes:
        if outcome.verdict == "unsupported":
            groups[re.sub(r"\d+", "0", outcome.message)].append(outcome.message)
    return Counter({messages[0]: len(messages) for messages in groups.values()}).most_common()
