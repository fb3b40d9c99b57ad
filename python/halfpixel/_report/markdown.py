"""The matrix and the findings as Markdown. It has no times, so like runs give like text."""

import re
from collections.abc import Iterable, Sequence

from halfpixel._check.results import VERDICTS, Check
from halfpixel._report import wording
from halfpixel._report.faults import fault_count
from halfpixel._report.matrix import Cell, groups_of
from halfpixel._text import count_of, one_line, printable

# An underscore inside a word is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _cell(cell: Cell) -> str:
    if not cell.taken:
        return "–"
    text = ", ".join(f"{name} {count}/{cell.taken}" for name, count in cell.tallies)
    if cell.worst not in ("wrong", "crashed", "unjudged"):
        return text
    if len(cell.faults) < cell.faulty:
        return f"**{text}** ({count_of(len(cell.faults), 'fault')})"
    return f"**{text}**"


def render(check: Check) -> str:
    totals = [
        [
            *map(_escaped, [runtime.name, runtime.version, wording.settings_phrase(runtime)]),
            *(f"{runtime.counts[name]:,}" for name in VERDICTS),
            f"{fault_count(runtime):,}",
        ]
        for runtime in check.runtimes
    ]
    matrix = [
        [_escaped(row.feature), f"{row.cases:,}", *map(_cell, row.cells)]
        for rows in groups_of(check)
        for row in rows
    ]
    findings = [
        [
            _escaped(runtime.name),
            finding.verdict,
            _escaped(wording.title_of(finding)),
            wording.extent_of(finding),
        ]
        for runtime in check.runtimes
        for finding in wording.ordered_findings(runtime)
    ]
    parts = [
        f"{_escaped(wording.source_phrase(check))}.",
        f"    {printable(check.command)}" if check.command else "",
        _table(["runtime", "version", "settings", *VERDICTS, "faults"], totals),
        "Verdicts count cases. Faults count the distinct causes of those that are wrong or\n"
        "crashed, for each operator, since one fault may mark many cases.",
        *(
            f"Note on {_escaped(runtime.name)}: {_escaped(note)}"
            for runtime in check.runtimes
            for note in runtime.notes
        ),
        "A cell has the worst verdict, and its share of the cases that the runtime did not\n"
        "refuse. A dash is for none. A case counts in each row that describes it.",
        _table(["feature", "cases", *(_escaped(it.name) for it in check.runtimes)], matrix),
        _table(["runtime", "verdict", "finding", "extent"], findings) if findings else "",
        f"**{'passes' if check.passed else 'fails'}**: {_escaped(wording.conclusion(check))}",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
