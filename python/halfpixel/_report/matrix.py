"""Counts verdicts by feature and runtime."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from halfpixel._check.results import Check, Outcome, RuntimeResult, Verdict
from halfpixel._report.faults import fault_by_case
from halfpixel._text import natural_order

_WORST_FIRST: tuple[Verdict, ...] = (
    "crashed",
    "wrong",
    "unjudged",
    "allowed",
    "rounding",
    "exact",
)


@dataclass(frozen=True)
class Cell:
    counts: Counter[Verdict] = field(default_factory=Counter)
    faults: set[str] = field(default_factory=set)  # The distinct ones behind the faulty cases.

    @property
    def taken(self) -> int:
        """The cases that the runtime did not refuse."""
        return self.counts.total() - self.counts["unsupported"]

    @property
    def worst(self) -> Verdict:
        return next((name for name in _WORST_FIRST if self.counts[name]), "unsupported")

    @property
    def faulty(self) -> int:
        return self.counts["wrong"] + self.counts["crashed"]

    @property
    def faulty_share(self) -> float:
        return self.faulty / max(self.taken, 1)

    @property
    def tallies(self) -> list[tuple[Verdict, int]]:
        """The worst verdict and its count. A crash does not hide the wrong outputs beside it."""
        shown: list[Verdict] = [self.worst]
        if self.worst == "crashed" and self.counts["wrong"]:
            shown.append("wrong")
        return [(name, self.counts[name]) for name in shown]


@dataclass(frozen=True)
class Row:
    feature: str  # As "Resize: mode linear", or "Resize" for all of its cases.
    cells: list[Cell]  # One for each runtime.

    @property
    def operator(self) -> str:
        return self.feature.partition(": ")[0]

    @property
    def label(self) -> str:
        return self.feature.partition(": ")[2] or self.feature

    @property
    def cases(self) -> int:
        return max(cell.counts.total() for cell in self.cells)


def rows_counting(outcome: Outcome) -> set[str]:
    """Each operator has a row for all of its cases."""
    return {outcome.operator, *outcome.features}


def cells_of(runtime: RuntimeResult) -> dict[str, Cell]:
    cells: dict[str, Cell] = defaultdict(Cell)
    faults = fault_by_case(runtime)
    for outcome in runtime.outcomes:
        for feature in rows_counting(outcome):
            cells[feature].counts[outcome.verdict] += 1
            if outcome.case in faults:
                cells[feature].faults.add(faults[outcome.case])
    return {feature: cells[feature] for feature in sorted(cells, key=natural_order)}


def groups_of(check: Check) -> list[list[Row]]:
    """The rows of each operator, its own first. The operator with the most cases leads."""
    columns = [cells_of(runtime) for runtime in check.runtimes]
    groups = defaultdict(list)
    for name in sorted({name for column in columns for name in column}, key=natural_order):
        row = Row(name, [column.get(name, Cell()) for column in columns])
        groups[row.operator].append(row)
    return sorted(groups.values(), key=lambda rows: -rows[0].cases)
