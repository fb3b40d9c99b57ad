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
    if check.suite_version is None:
        return f"{cases} from {check.folder}" if check.folder else cases
    return f"{cases} of suite version {check.suite_version}, seed {check.seed}"


def budget_phrase(budget: Budget) -> str:
    """As the flags that set it; empty for the default."""
    limits = {"--max-error": budget.max_error, "--max-bias": budget.max_bias}
    return " ".join(
        [
            *["--strict"] * budget.strict,
            *(f"--fail-on {cause}" for cause in budget.fail_on),
            *(f"{flag} {limit:g}" for flag, limit in limits.items() if limit is not None),
        ]
    )


def conclusion(check: Check) -> str:
    """Follows the word "passes" or "fails"."""
    parts = []
    for runtime in check.runtimes:
        if failing := sum(outcome.fails for outcome in runtime.outcomes):
            noun = "new failure" if check.baseline else "case"
            rest = "" if runtime.judged else f", and {NOTHING_JUDGED}"
            parts.append(f"{count_of(failing, noun)} in {runtime.name}{rest}")
        elif not runtime.judged:
            parts.append(f"{NOTHING_JUDGED} in {runtime.name}")
    if not parts:
        judged = sum(runtime.judged for runtime in check.runtimes)
        refused = sum(runtime.counts["unsupported"] for runtime in check.runtimes)
        rest = f", {count_of(refused, 'case')} refused" if refused else ""
        parts.append(f"{count_of(judged, 'output')} judged{rest}")
    if known := sum(it.known for runtime in check.runtimes for it in runtime.outcomes):
        parts.append(f"{count_of(known, 'known failure')} in the baseline {check.baseline}")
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
    if finding.verdict == "rounding":  # Its errors tell only how large the data is.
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
