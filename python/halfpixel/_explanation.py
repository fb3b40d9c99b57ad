"""What explain() returns."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

from halfpixel._native import Diagnosis

Verdict = Literal["exact", "allowed", "rounding", "wrong", "unjudged"]
Index = tuple[int, ...]


@dataclass(frozen=True)
class Cause:
    name: str  # Stable, as in "scale-from-sizes".
    rule: str  # The rule that it departs from, as in "R1"; may be empty.
    sentence: str  # What the runtime did.
    attribute: str  # For "other-attribute": which, and the value that the output is right for.
    value: str
    share: float  # Of the output's error, among the causes of its fit.
    remedy: str


@dataclass(frozen=True)
class Fit:
    """Causes that together reproduce the output, none of which can be left out; largest first."""

    causes: list[Cause]
    allowed: bool  # ONNX leaves all of them open.
    bit_for_bit: bool  # Else to within rounding, or but for an unwritten part.


@dataclass(frozen=True)
class Differences:
    """Observed minus answer. If the shapes differ, only `total` is set."""

    total: int
    count: int
    non_finite: int  # Those with a NaN or an infinity on either side; the figures leave them out.
    max_error: float
    mean_bias: float
    mean_bias_from_sum: float | None  # Against the unrounded sum, for an integer Resize.
    first: Index
    worst: Index
    low: Index  # The box that holds them all, both corners included.
    high: Index
    place: str


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Whether an output is acceptable, and why it differs. It prints as a report.

    It is true if the verdict passes, which all but "wrong" and "unjudged" do. failures() takes
    other budgets.
    """

    verdict: Verdict
    causes: list[str]  # The names in `fits`, likeliest first; or "unexplained".
    fits: list[Fit]  # With more than one, this data cannot tell them apart.
    candidates: list[Fit]  # They reproduce the output too, but could do so by chance.
    profiles: dict[str, bool]  # Those that fit, and whether they do so bit for bit.
    expected_shape: Index
    observed_shape: Index
    differences: Differences
    worked_element: str
    separating_input: NDArray[Any] | None  # An input on which the fits give different outputs.
    separated_groups: list[int]  # For each fit: those in different groups differ on that input.
    _report: str
    _diagnosis: Diagnosis
    notes: list[str] = field(default_factory=list)  # How the arguments were read.

    def failures(
        self,
        *,
        strict: bool = False,
        fail_on: str | Iterable[str] = (),
        max_error: float | None = None,
        max_bias: float | None = None,
        allow_unjudged: bool = False,
    ) -> list[str]:
        """Why the output fails, a sentence for each reason; empty if it passes.

        `strict` passes "exact" alone, and `fail_on` fails the causes that it names. `max_error`
        replaces the verdict's own limit: an output of the right shape passes if no element is
        further from the answer. `max_bias` limits the magnitude of the mean bias.
        `allow_unjudged` passes an output whose evidence is too weak to judge.
        """
        causes = [fail_on] if isinstance(fail_on, str) else list(fail_on)
        error, bias = (None if limit is None else float(limit) for limit in (max_error, max_bias))
        return self._diagnosis.failures(bool(strict), causes, error, bias, bool(allow_unjudged))

    def as_dict(self) -> dict[str, Any]:
        """All but the separating input, as lists, dicts, numbers and text."""
        return {
            "verdict": self.verdict,
            "causes": list(self.causes),
            "fits": [asdict(fit) for fit in self.fits],
            "candidates": [asdict(fit) for fit in self.candidates],
            "profiles": dict(self.profiles),
            "expected_shape": self.expected_shape,
            "observed_shape": self.observed_shape,
            "differences": asdict(self.differences),
            "worked_element": self.worked_element,
            "separated_groups": list(self.separated_groups),
            "notes": list(self.notes),
            "report": str(self),
        }

    def __bool__(self) -> bool:
        return not self.failures()

    def __repr__(self) -> str:
        return "\n".join([self._report, *(f"note: {note}" for note in self.notes)])


def explanation_of(diagnosis: Diagnosis, notes: Iterable[str] = ()) -> Explanation:
    fields = diagnosis.fields()
    for key in ("fits", "candidates"):
        fields[key] = [
            Fit(**fit | {"causes": [Cause(**cause) for cause in fit["causes"]]})
            for fit in fields[key]
        ]
    fields["differences"] = Differences(**fields["differences"])
    fields["_report"] = fields.pop("report")
    return Explanation(**fields, _diagnosis=diagnosis, notes=list(notes))
