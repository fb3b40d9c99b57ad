"""An audit in the terminal: a few lines for each group of like nodes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from halfpixel._audit.results import Audit, Group, NetworkRun
from halfpixel._check.results import RuntimeResult
from halfpixel._report.audit import network_phrases as words
from halfpixel._report.audit import phrases
from halfpixel._report.terminal import STYLES, brief, runtime_heading
from halfpixel._report.wording import counts_phrase
from halfpixel._text import one_line, some_of

_LABEL_WIDTH = 9
_MOST_FINDINGS = 3
_MOST_GAPS = 8
_MOST_REMARKS = 12


def _entry(label: str, style: str, title: str, rest: str, details: Sequence[str]) -> Iterator[Text]:
    yield Text.assemble(
        (label.ljust(_LABEL_WIDTH), style), (one_line(title), "bold"), one_line(rest)
    )
    yield from (Text(" " * _LABEL_WIDTH + one_line(line)) for line in details)


def _group_lines(group: Group) -> Iterator[Text]:
    details = [
        f"in {phrases.runtimes_phrase(group.runtimes)}",
        phrases.example(group),
        *(f"sizes of {line}" for line in phrases.sizes_lines(group)),
    ]
    rest = f", {phrases.nodes_phrase(group.names)}"
    return _entry("fragile", STYLES["fails"], group.title, rest, details)


def _run_lines(run: NetworkRun, strict: bool) -> Iterator[Text]:
    yield Text.assemble((one_line(words.heading(run)), "bold"), ": ", one_line(words.verdict(run)))
    for index, finding in enumerate(run.findings):
        label = "fragile" if finding.fails(strict) else "passes"
        style = STYLES["fails" if finding.fails(strict) else "passes"]
        if finding.kind == "ties":
            yield from _entry(label, style, "", words.ties_line(finding), [])
            continue
        if finding.kind == "unseen":
            rest = f", {words.where(finding)}: a 32-bit sum overflows, but no output shows it"
            yield from _entry(label, style, finding.title, rest, [])
            continue
        details = [
            f"{name}: {brief(it) if finding.kind == 'crashed' else it}"
            for name, it in words.details(finding, run)
        ]
        rest = f", {where}" if (where := words.where(finding)) else ""
        shown = details if index < _MOST_FINDINGS else []
        yield from _entry(label, style, words.title(finding), rest, shown)
    yield from (Text(f"note: {one_line(note)}") for note in run.notes)


def _result_lines(result: RuntimeResult) -> Iterator[Text]:
    yield Text.assemble(
        runtime_heading(result), f": {counts_phrase(result.counts)}, each run alone"
    )
    for outcomes in phrases.alike_outcomes(result):
        worst, names = outcomes[0], [each.case for each in outcomes]
        label, style = ("fragile", STYLES["fails"]) if worst.fails else ("passes", STYLES["passes"])
        detail = phrases.difference(worst)
        if len(names) > 1:
            detail = f"{worst.case}: {detail}"
        title, rest = f"{worst.operator}: {worst.verdict}", f", {phrases.nodes_phrase(names)}"
        yield from _entry(label, style, title, rest, [detail])
    yield from (Text(f"note: {one_line(note)}") for note in result.notes)


def _gap_lines(audit: Audit) -> Iterator[Text]:
    groups = phrases.alike_gaps(audit)
    style = STYLES["known" if audit.allow_unjudged else "fails"]
    for gap, nodes in groups[:_MOST_GAPS]:
        names = some_of([node.name for node in nodes])
        details = [
            brief(gap.reason) if gap.kind in ("refused", "not-run") else gap.reason,
            gap.remedy,
        ]
        yield from _entry("unjudged", style, phrases.operators_phrase(nodes), f": {names}", details)
    if rest := len(groups[_MOST_GAPS:]):
        yield Text(f"and {rest} more; --report FILE.html shows all")


def _remark_lines(audit: Audit) -> Iterator[Text]:
    remarks = phrases.remarks(audit)
    for label, reason, names in remarks[:_MOST_REMARKS]:
        style = STYLES["passes" if label == "rewrote" else "known"]
        yield from _entry(label, style, "", f"{phrases.nodes_phrase(names)}: {reason}", [])
    if rest := len(remarks[_MOST_REMARKS:]):
        yield Text(f"and {rest} more; --report FILE.html shows all")
    for run in audit.fixed_runs:
        yield from _entry("checked", "", "", words.fixed_line(run), [])
    yield from (Text(f"note: {one_line(note)}") for note in audit.notes)


def _lines(audit: Audit, written: Sequence[Path]) -> list[Text]:
    status = "passes" if audit.passed else "fails"
    sections = [
        [
            Text(one_line(f"{audit.model}: {phrases.contents(audit)}")),
            Text(one_line(f"for {phrases.question(audit)}")),
        ],
        *(list(_run_lines(run, audit.strict)) for run in audit.runs),
        [line for group in audit.groups for line in _group_lines(group)],
        *(list(_result_lines(result)) for result in audit.results),
        list(_gap_lines(audit)),
        list(_remark_lines(audit)),
        [
            *(Text(one_line(f"wrote {path}")) for path in written),
            Text.assemble((status, STYLES[status]), ": ", one_line(phrases.conclusion(audit))),
        ],
    ]
    return [line for section in sections if section for line in (Text(), *section)][1:]


def as_text(audit: Audit) -> str:
    return "\n".join(line.plain for line in _lines(audit, []))


def show(audit: Audit, written: Sequence[Path] = ()) -> None:
    Console(soft_wrap=True).print(*_lines(audit, written), sep="\n")
