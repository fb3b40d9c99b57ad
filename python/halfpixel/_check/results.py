"""What a check found, as plain data that can be pickled and rendered."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from numpy.typing import NDArray

Verdict = Literal["exact", "allowed", "rounding", "wrong", "unsupported", "crashed", "unjudged"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
BY_SEVERITY: tuple[Verdict, ...] = (
    "exact",
    "allowed",
    "rounding",
    "unsupported",
    "unjudged",
    "wrong",
    "crashed",
)
JUDGED: tuple[Verdict, ...] = ("exact", "allowed", "rounding", "wrong")
UNEXPLAINED = "unexplained"
UNWRITTEN = "unwritten-output"


@dataclass(frozen=True)
class Budget:
    """The keywords of Explanation.failures()."""

    strict: bool = False
    fail_on: tuple[str, ...] = ()
    max_error: float | None = None
    max_bias: float | None = None
    allow_unjudged: bool = False


@dataclass(frozen=True)
class Outcome:
    """One case in one runtime."""

    case: str  # Its name, which is unique in a check.
    operator: str
    features: tuple[str, ...]  # The rows of the matrix that it counts in.
    verdict: Verdict
    causes: tuple[str, ...] = ()  # Of the simplest fit; or UNEXPLAINED. A crash has none.
    rivals: tuple[str, ...] = ()  # Those of other fits, which this case cannot rule out.
    failures: tuple[str, ...] = ()  # Why the budget fails it, a sentence each.
    known: bool = False  # It fails, but the baseline lists it.
    message: str = ""  # explain's report, or the words of the refusal or the crash. Untrusted.
    differing: int = 0
    total: int = 0
    max_error: float = 0.0
    mean_bias: float = 0.0
    seconds: float = 0.0  # In the runtime, loading included.
    non_finite: int = 0  # Differences with a NaN or an infinity, which the figures leave out.
    gaps: tuple[str, ...] = ()  # Why a part of it was not judged, though the rest was.
    digest: str = ""  # Of the bits of an output that differs; empty if they changed between runs.
    first_crash: str = ""  # The words of a crash that did not recur in a new process.
    # How far from the answer the fractional resized length would lead, where ONNX allows it.
    fractional_shift: float | None = None

    @property
    def fails(self) -> bool:
        return bool(self.failures) and not self.known

    @property
    def is_unjudged(self) -> bool:
        """In whole or in part."""
        return self.verdict == "unjudged" or bool(self.gaps)

    @property
    def is_suspect(self) -> bool:
        """Whether it may have damaged the process that ran it."""
        return self.fails and self.verdict in ("wrong", "crashed")


@dataclass(frozen=True)
class Example:
    """A case with all that is needed to show it."""

    outcome: Outcome
    opset: int
    attributes: Mapping[str, Any]
    inputs: Mapping[str, NDArray[Any]]
    expected: NDArray[Any]  # The first output.
    observed: NDArray[Any] | None  # None after a crash. Its shape and type may be any.
    worked_element: str = ""


@dataclass(frozen=True)
class Finding:
    """The cases of one operator that have one verdict for the same causes."""

    name: str  # Unique for the runtime, and safe as a file's name: "resize-allowed-truncation".
    operator: str
    verdict: Verdict  # Never "exact", and "unsupported" only where that fails.
    causes: tuple[str, ...]  # Empty for a crash, and for most of "rounding".
    outcomes: tuple[Outcome, ...]
    example: Example | None = None  # One of those cases, large enough for a picture.
    smallest: Example | None = None  # That case, shrunk. None if it was not shrunk.
    script: str = ""  # Reproduces `smallest`, or else `example`, with the runtime alone.
    script_path: str = ""  # Where it was written, if it was.
    detail: str = ""  # What tells it from others of these causes, as the attribute or "hung".

    @property
    def fails(self) -> bool:
        return any(outcome.fails for outcome in self.outcomes)


@dataclass(frozen=True)
class RuntimeResult:
    name: str  # As the user gave it, and unique in a check.
    version: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)
    outcomes: tuple[Outcome, ...] = ()  # In the order of the cases, the same for each runtime.
    findings: tuple[Finding, ...] = ()  # Those that fail first; then the worst, then the largest.
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    baseline_used: bool = False

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(outcome.verdict for outcome in self.outcomes)

    @property
    def judged(self) -> int:
        """The cases that were judged, in whole or in part."""
        return sum(outcome.verdict in JUDGED or bool(outcome.gaps) for outcome in self.outcomes)

    @property
    def unjudged(self) -> int:
        return sum(outcome.is_unjudged for outcome in self.outcomes)

    @property
    def passed(self) -> bool:
        """A run in which nothing was judged does not pass."""
        return self.judged > 0 and not any(outcome.fails for outcome in self.outcomes)


@dataclass(frozen=True)
class Check:
    runtimes: tuple[RuntimeResult, ...]
    budget: Budget = Budget()
    folder: str = ""  # Of the cases; empty for the built-in suite.
    suite_version: int | None = None  # None for a folder.
    seed: int | None = None
    command: str = ""  # The command line that makes this check, quoted for a shell.
    baseline: str = ""  # The file that was applied, if any.
    against: str = ""  # The design whose bits took the answer's place.
    is_interrupted: bool = False

    @property
    def passed(self) -> bool:
        is_whole = bool(self.runtimes) and not self.is_interrupted
        return is_whole and all(runtime.passed for runtime in self.runtimes)
