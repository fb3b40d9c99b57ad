"""The summary in the terminal: a few lines for each runtime, and one verdict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from halfpixel._check.results import JUDGED, Check, Finding, RuntimeResult
from halfpixel._native import remedy_for
from halfpixel._report import wording
from halfpixel._text import count_of, one_line

_MOST_FAILING = 12
_MOST_PASSING = 5
_MOST_REFUSALS = 3
_LONGEST_MESSAGE = 160
_PLAINLY_WRONG = "the verdict is wrong"  # The finding's own line says as much.
STYLES = {"fails": "bold red", "known": "yellow", "passes": "green"}


def brief(message: str) -> str:
    """Runtimes begin with a source file and end with the reason, so the middle goes."""
    line = one_line(message)
    if len(line) <= _LONGEST_MESSAGE:
        return line
    head = _LONGEST_MESSAGE // 4
    return f"{line[:head]} ... {line[head - _LONGEST_MESSAGE :]}"


def _finding_lines(finding: Finding, has_design: bool) -> Iterator[Text]:
    status = wording.status_of(finding)
    first = next((it for it in finding.outcomes if it.fails or it.verdict == "unjudged"), None)
    yield Text.assemble(
        (f"  {status:<7}", STYLES[status]),
        f"{finding.verdict:<8} ",
        (one_line(wording.title_of(finding)), "bold"),
        f", {wording.extent_of(finding)}",
        (f" ({one_line(first.case)})" if first else "", "dim"),
    )
    if first is None:
        return
    if finding.verdict == "unjudged" and finding.detail != "refused":
        reasons = [one_line(first.message)]  # Whole, since it says what to do.
    elif finding.verdict not in JUDGED or finding.detail == "unreadable":
        reasons = [brief(first.message)]
    else:
        reasons = [brief(it) for it in first.failures[:1] if not it.startswith(_PLAINLY_WRONG)]
        reasons += [one_line(f"not judged: {gap}") for gap in first.gaps[:1]]
        if finding.fails and finding.causes and not has_design:  # Remedies lead to the answer.
            reasons.append(f"to do: {remedy_for(finding.causes[0])}")
    yield from (Text(f"{'':18}{reason}", "dim") for reason in reasons)


def runtime_heading(runtime: RuntimeResult) -> Text:
    settings = wording.settings_phrase(runtime)
    return Text.assemble(
        (one_line(f"{runtime.name} {runtime.version}"), "bold"),
        f" ({one_line(settings)})" if settings else "",
    )


def _runtime_lines(runtime: RuntimeResult, has_design: bool) -> Iterator[Text]:
    yield runtime_heading(runtime)
    yield Text(f"  {wording.counts_phrase(runtime.counts) or 'no cases'}; {runtime.seconds:.1f} s")
    findings = wording.ordered_findings(runtime)
    failing = sum(finding.fails for finding in findings)
    shown = _MOST_FAILING if failing > _MOST_FAILING else failing + _MOST_PASSING
    for finding in findings[:shown]:
        yield from _finding_lines(finding, has_design)
    if rest := findings[shown:]:
        failing = sum(finding.fails for finding in rest)
        more = count_of(len(rest), "more finding")
        yield Text(f"  and {more}, {failing or 'none'} failing; --report FILE.html shows all")
    # Reasons are noise beside findings, but all that there is to say without them.
    if not runtime.judged:
        for message, count in wording.refusals_of(runtime)[:_MOST_REFUSALS]:
            yield Text(f"  refused {count_of(count, 'case')}: {brief(message)}")
    for note in runtime.notes:
        yield Text(f"  note: {one_line(note)}")


def _scripts(check: Check) -> list[str]:
    paths = [finding.script_path for runtime in check.runtimes for finding in runtime.findings]
    folders = Counter(Path(path).parent for path in paths if path)
    return [f"{count_of(count, 'script')} in {folder}" for folder, count in folders.items()]


def show(check: Check, written: Sequence[Path] = ()) -> None:
    budget = wording.budget_phrase(check.budget)
    lines = [Text(one_line(wording.source_phrase(check) + (f", with {budget}" if budget else "")))]
    for runtime in check.runtimes:
        lines += [Text(), *_runtime_lines(runtime, bool(check.against))]
    lines += [Text(), *(Text(one_line(f"wrote {what}")) for what in [*_scripts(check), *written])]
    findings = [finding for runtime in check.runtimes for finding in runtime.findings]
    if any(finding.script and not finding.script_path for finding in findings):
        lines.append(Text("--scripts DIR writes a script that reproduces each finding", "dim"))
    status = "passes" if check.passed else "fails"
    lines.append(Text.assemble((status, STYLES[status]), ": ", one_line(wording.conclusion(check))))
    Console(soft_wrap=True).print(*lines, sep="\n")
