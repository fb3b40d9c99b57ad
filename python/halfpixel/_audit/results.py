"""What an audit found, as plain data."""

from collections import defaultdict
from dataclasses import dataclass, field

from halfpixel._check.results import Outcome, RuntimeResult

# In place of a runtime's name: arithmetic that is honest, but that no profile has.
OTHERS = ""


@dataclass
class Hazard:
    name: str
    axis: int | None
    attribute: str
    sentence: str
    runtimes: list[str]  # Or OTHERS alone.
    # For each range of --shape that it depends on: the sizes at fault, by runtime.
    sizes: dict[str, dict[str, list[int]]] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, int | None, str]:
        return self.name, self.axis, self.attribute


@dataclass
class Node:
    name: str  # Unique in an audit.
    operator: str
    within: str = ""  # The subgraph or function that holds it.
    dtype: str | None = None  # Of its data.
    shape: list[int] | None = None
    output_shape: list[int] | None = None  # Of a Resize.
    hazards: list[Hazard] = field(default_factory=list)
    unmodelled: dict[str, str] = field(default_factory=dict)  # Why a profile has no word on it.
    skipped: str = ""  # Why it was not audited.
    # On its real input, by runtime. One fails if it makes the node fragile.
    outcomes: list[tuple[str, Outcome]] = field(default_factory=list)
    not_run: str = ""  # Why the runtimes were not given it.
    rewritten: str = ""  # What --fix made of it.
    left_alone: str = ""  # Why --fix left it fragile.

    def add(self, found: Hazard) -> Hazard:
        """Returns the node's own entry. A sentence on a named runtime is worth more."""
        entry = next((each for each in self.hazards if each.key == found.key), None)
        if entry is None:
            self.hazards.append(entry := Hazard(*found.key, found.sentence, []))
        if entry.runtimes in ([], [OTHERS]) and entry.runtimes != found.runtimes:
            entry.sentence, entry.runtimes = found.sentence, list(found.runtimes)
        entry.runtimes += [name for name in found.runtimes if name not in (OTHERS, *entry.runtimes)]
        return entry

    @property
    def is_fragile(self) -> bool:
        return bool(self.hazards) or any(outcome.fails for _, outcome in self.outcomes)


@dataclass(frozen=True)
class Group:
    """The nodes of one operator that have one hazard in the same runtimes."""

    members: list[tuple[Node, Hazard]]

    @property
    def hazard(self) -> Hazard:
        return self.members[0][1]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(node.name for node, _ in self.members))

    @property
    def title(self) -> str:
        words = filter(None, (self.hazard.name, self.hazard.attribute))
        return f"{self.members[0][0].operator}: {', '.join(words)}"

    @property
    def sizes(self) -> dict[str, dict[str, list[int]]]:
        merged: dict[str, dict[str, list[int]]] = defaultdict(dict)
        for _, hazard in self.members:
            for label, by_runtime in hazard.sizes.items():
                for runtime, sizes in by_runtime.items():
                    merged[label][runtime] = sorted({*merged[label].get(runtime, []), *sizes})
        return merged


@dataclass
class Audit:
    model: str
    nodes: list[Node]
    runtimes: list[str]  # OTHERS may be among them.
    against: str = ""
    results: list[RuntimeResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    fixed_model: str = ""
    command: str = ""

    @property
    def passed(self) -> bool:
        """A runtime that was given nodes, and judged on none, does not pass."""
        return not any(node.is_fragile for node in self.nodes) and all(
            result.judged for result in self.results
        )

    @property
    def groups(self) -> list[Group]:
        """Those that name a runtime come first."""
        members = defaultdict(list)
        for node in self.nodes:
            for hazard in node.hazards:
                key = node.operator, hazard.name, hazard.attribute, frozenset(hazard.runtimes)
                members[key].append((node, hazard))
        return sorted(map(Group, members.values()), key=lambda it: it.hazard.runtimes == [OTHERS])
