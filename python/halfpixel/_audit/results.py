"""What an audit found, as plain data."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from halfpixel._audit.drift import Drift
from halfpixel._audit.gaps import Gap
from halfpixel._check.results import Example, Outcome, RuntimeResult

# In place of a runtime's name: arithmetic that is honest, but that no profile has.
OTHERS = ""
KNOWN_FAULT = "known-fault"
SATURATION = "pair-saturation"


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
    def key(self) -> tuple[str, int | None, str, str]:
        """Runtimes share an entry, unless each has its own fault."""
        fault = self.sentence if self.name == KNOWN_FAULT else ""
        return self.name, self.axis, self.attribute, fault


@dataclass
class Node:
    name: str  # Unique in an audit.
    operator: str
    within: str = ""  # The subgraph or function that holds it.
    dtype: str | None = None  # Of its data.
    shape: list[int] | None = None
    output_shape: list[int] | None = None  # Of a Resize.
    hazards: list[Hazard] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)  # It is unjudged if it has any.
    is_known: bool = True  # Whether halfpixel has an answer for its operator.
    is_examined_as_unit: bool = False  # Of a Resize between quantizers.
    # On its real input, by runtime. One fails if it makes the node fragile.
    outcomes: list[tuple[str, Outcome]] = field(default_factory=list)
    findings: list[tuple[str, ...]] = field(default_factory=list)  # The causes of each that fails.
    is_near_ties: bool = False  # In some run it is off by one step, only at or near ties.
    restated: Mapping[str, Any] = field(default_factory=dict)  # The attributes that --expected has.
    rewritten: str = ""  # What --fix made of it.
    left_alone: str = ""  # Why --fix left it fragile.

    def add(self, found: Hazard) -> Hazard:
        """Returns the node's own entry. A sentence on a named runtime is worth more."""
        entry = next((each for each in self.hazards if each.key == found.key), None)
        if entry is None:
            self.hazards.append(entry := replace(found, runtimes=[], sizes={}))
        if entry.runtimes in ([], [OTHERS]) and entry.runtimes != found.runtimes:
            entry.sentence, entry.runtimes = found.sentence, list(found.runtimes)
        entry.runtimes += [name for name in found.runtimes if name not in (OTHERS, *entry.runtimes)]
        return entry

    def add_gap(self, gap: Gap) -> None:
        """A runtime keeps the first of each kind, as a range may bring one at every size."""
        alike = (each for each in self.gaps if (each.kind, each.runtime) == (gap.kind, gap.runtime))
        if gap not in self.gaps and not (gap.runtime and any(alike)):
            self.gaps.append(gap)

    def _reason(self, *kinds: str) -> str:
        return next((gap.reason for gap in self.gaps if gap.kind in kinds), "")

    @property
    def skipped(self) -> str:
        """Why it was not audited at all."""
        return self._reason("invalid", "skipped") if self.is_known else self.gaps[0].reason

    @property
    def not_run(self) -> str:
        return self._reason("not-run")

    @property
    def is_fragile(self) -> bool:
        fails = any(outcome.fails for _, outcome in self.outcomes)
        return fails or bool(self.hazards or self.findings)

    @property
    def causes(self) -> list[str]:
        """Of what makes it fragile, with those of its findings first."""
        groups = [*self.findings, *(it.causes for _, it in self.outcomes if it.fails)]
        return list(dict.fromkeys(name for causes in groups for name in causes))


@dataclass(frozen=True)
class Group:
    """The nodes that have one hazard in the same runtimes."""

    members: list[tuple[Node, Hazard]]

    @property
    def hazard(self) -> Hazard:
        return self.members[0][1]

    @property
    def runtimes(self) -> list[str]:
        names = dict.fromkeys(name for _, hazard in self.members for name in hazard.runtimes)
        return [name for name in names if name != OTHERS] or [OTHERS]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(node.name for node, _ in self.members))

    @property
    def title(self) -> str:
        words = filter(None, (self.hazard.name, self.hazard.attribute))
        operators = dict.fromkeys(node.operator for node, _ in self.members)
        return f"{', '.join(operators)}: {', '.join(words)}"

    @property
    def sizes(self) -> dict[str, dict[str, list[int]]]:
        merged: dict[str, dict[str, list[int]]] = defaultdict(dict)
        for _, hazard in self.members:
            for label, by_runtime in hazard.sizes.items():
                for runtime, sizes in by_runtime.items():
                    merged[label][runtime] = sorted({*merged[label].get(runtime, []), *sizes})
        return merged


Kind = Literal[
    "fault",  # Its nodes break their rules, or make a choice that another runtime will not.
    "differs",  # They stand out from the reference run. With no rules, no cause can be named.
    "ties",  # They are off by one step, only at or near ties.
    "unseen",  # A 32-bit sum overflows, as ONNX lets an integer one, and no output shows it.
    "crashed",  # The runtime gave no output.
]


@dataclass(frozen=True)
class Attempt:
    """A remedy that was tried."""

    change: str  # As "x64quantprecision=1".
    left: int  # The nodes that still have the finding, or that could no longer be judged.
    drift: Drift


@dataclass
class Finding:
    """The nodes that differ in one way, in one run."""

    kind: Kind
    title: str
    causes: tuple[str, ...] = ()
    nodes: list[Node] = field(default_factory=list)  # In the order in which they run.
    worst: str = ""  # The figures of the node that is furthest off.
    sentence: str = ""  # What the runtime did.
    remedy: str = ""
    effect: Drift = field(default_factory=Drift)  # On the outputs, with nothing else wrong.
    attempts: list[Attempt] = field(default_factory=list)
    example: Example | None = None

    def fails(self, strict: bool) -> bool:
        return strict or self.kind not in ("ties", "unseen")


@dataclass
class Point:
    """One piece on the chart. Each error is relative to the spread of its tensor."""

    name: str
    operator: str
    own: float | None = None  # On the runtime's own inputs; None if it was not judged.
    accumulated: float = 0.0  # From the reference run.
    kind: Kind | None = None


@dataclass
class NetworkRun:
    label: str
    origin: Literal["run", "prediction", "nodes", "dumps", "expected"]
    samples: int
    version: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)
    drift: Drift = field(default_factory=Drift)
    findings: list[Finding] = field(default_factory=list)  # The largest effect first; ties last.
    points: list[Point] = field(default_factory=list)
    judged: int = 0  # Pieces.
    notes: list[str] = field(default_factory=list)


@dataclass
class Audit:
    model: str
    nodes: list[Node]
    runtimes: list[str]  # OTHERS may be among them.
    against: str = ""
    runs: list[NetworkRun] = field(default_factory=list)
    results: list[RuntimeResult] = field(default_factory=list)  # Of the nodes that were run alone.
    fixed_runs: list[NetworkRun] = field(default_factory=list)  # Of the model that --fix made.
    notes: list[str] = field(default_factory=list)
    fixed_model: str = ""
    command: str = ""
    allow_unjudged: bool = False
    strict: bool = False

    @property
    def unjudged(self) -> list[Node]:
        return [node for node in self.nodes if node.gaps]

    @property
    def passed(self) -> bool:
        is_fragile = any(node.is_fragile for node in self.nodes)
        is_fragile |= any(it.fails(self.strict) for run in self.runs for it in run.findings)
        return not is_fragile and (self.allow_unjudged or not self.unjudged)

    @property
    def groups(self) -> list[Group]:
        """Those that name a runtime come first."""
        members = defaultdict(list)
        for node in self.nodes:
            for hazard in node.hazards:
                runtimes = () if hazard.name == SATURATION else hazard.runtimes
                key = hazard.name, hazard.attribute, frozenset(runtimes)
                members[key].append((node, hazard))
        return sorted(map(Group, members.values()), key=lambda it: it.runtimes == [OTHERS])
