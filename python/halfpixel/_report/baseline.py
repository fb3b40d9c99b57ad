"""The failures that a CI job already knows, so that it fails on new ones alone.

A finding is known case by case, never by its cause alone: a new fault may share an old one's name.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from halfpixel._check.results import (
    JUDGED,
    UNEXPLAINED,
    UNWRITTEN,
    VERDICTS,
    Check,
    Outcome,
    RuntimeResult,
)
from halfpixel._files.access import reading
from halfpixel._native import cause_names
from halfpixel._text import check_format_version, count_of, parse_json, to_json

FORMAT_VERSION = 1
_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}
# A wrong output's error may grow by this much, so that another CPU's last bits do not fail it.
_HEADROOM = 2

_Kind = TypeVar("_Kind")


@dataclass(frozen=True)
class _Known:
    """How one case is known to fail."""

    verdict: str
    causes: tuple[str, ...]
    max_error: float | None = None

    def covers(self, outcome: Outcome) -> bool:
        if self.verdict not in JUDGED or outcome.verdict not in JUDGED:
            return outcome.verdict == self.verdict
        if outcome.verdict == "wrong" and self.verdict != "wrong":
            return False
        if self.max_error is not None and _error_of(outcome) > self.max_error:
            return False
        listed, found = set(self.causes), set(outcome.causes)
        # Garbage may look like anything, and a later release may name what this one could not.
        if listed & {UNWRITTEN, UNEXPLAINED} or found <= listed:
            return True
        # Of causes that fit alike, either may come first.
        return len(found) <= len(listed) and listed <= found | set(outcome.rivals)


def _error_of(outcome: Outcome) -> float:
    """The largest error leaves out NaNs and infinities, and a wrong shape has none."""
    is_measured = outcome.differing > 0 and not outcome.non_finite
    return outcome.max_error if is_measured else math.inf


def _known_of(outcome: Outcome) -> _Known:
    limit = math.inf
    if outcome.verdict == "wrong" and UNWRITTEN not in outcome.causes:
        limit = float(f"{_HEADROOM * _error_of(outcome):.2g}")
    causes = tuple(sorted(outcome.causes))
    return _Known(outcome.verdict, causes, limit if math.isfinite(limit) else None)


@dataclass(frozen=True)
class _Section:
    """One runtime's part of the file."""

    suite_version: int | None
    seed: int | None
    cases: Mapping[str, _Known]

    def mismatch(self, check: Check) -> str:
        """Another suite gives the same names to other data. A folder may hold any suite."""
        for label, own, used in [
            ("suite version", self.suite_version, check.suite_version),
            ("seed", self.seed, check.seed),
        ]:
            if None not in (own, used) and own != used:
                return f"it is for {label} {own}, not {used}"
        return ""

    def fields(self) -> dict[str, Any]:
        groups: dict[tuple[str, tuple[str, ...]], dict[str, float | None]] = defaultdict(dict)
        for name in sorted(self.cases):
            known = self.cases[name]
            groups[known.verdict, known.causes][name] = known.max_error
        findings = [
            {"verdict": verdict, "causes": causes, "cases": cases}
            for (verdict, causes), cases in sorted(groups.items())
        ]
        return {"suite_version": self.suite_version, "seed": self.seed, "findings": findings}


def _expect(kind: type[_Kind], value: Any, place: str) -> _Kind:
    if type(value) is not kind:
        shown = "missing" if value is None else f"{json.dumps(value):.40}"
        raise ValueError(f"{place} is {shown}, but must be {_KINDS[kind]}")
    return value


def _read_finding(value: Any, place: str) -> Iterator[tuple[str, _Known]]:
    fields = _expect(dict, value, place)
    verdict = _expect(str, fields.get("verdict"), f"{place}.verdict")
    if verdict not in VERDICTS:
        raise ValueError(
            f"{place}.verdict is {verdict!r}, but must be one of {', '.join(VERDICTS)}"
        )
    listed = _expect(list, fields.get("causes"), f"{place}.causes")
    causes = tuple(sorted(_expect(str, name, f"an item of {place}.causes") for name in listed))
    if unknown := set(causes) - {*cause_names(), UNEXPLAINED}:
        raise ValueError(f"{place}.causes has {min(unknown)!r}, which is not the name of a cause")
    for name, limit in _expect(dict, fields.get("cases"), f"{place}.cases").items():
        if limit is not None and not (type(limit) in (int, float) and 0 <= limit < math.inf):
            raise ValueError(f"{place}: {name} has {limit!r}, but takes a largest error, or null")
        yield name, _Known(verdict, causes, limit)


def _read_section(value: Any, place: str) -> _Section:
    fields = _expect(dict, value, place)
    version, seed = (
        None if fields.get(key) is None else _expect(int, fields[key], f"{place}.{key}")
        for key in ("suite_version", "seed")
    )
    cases: dict[str, _Known] = {}
    for index, finding in enumerate(_expect(list, fields.get("findings"), f"{place}.findings")):
        for name, known in _read_finding(finding, f"{place}.findings[{index}]"):
            if cases.setdefault(name, known) != known:
                raise ValueError(f"{place} has the case {name!r} in two findings")
    return _Section(version, seed, cases)


def _stale_notes(runtime: RuntimeResult, cases: Mapping[str, _Known]) -> Iterator[str]:
    stale = [it for it in runtime.outcomes if it.case in cases and not it.failures]
    refused = sum(outcome.verdict == "unsupported" for outcome in stale)
    if mended := len(stale) - refused:
        yield f"{count_of(mended, 'case')} of the baseline passed; --write-baseline updates it"
    if refused:
        yield f"it refused {count_of(refused, 'case')} of the baseline"


@dataclass(frozen=True)
class Baseline:
    sections: Mapping[str, _Section] = field(default_factory=dict)  # By the runtime's name.

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        with reading(path):
            fields = parse_json(path.read_bytes())
            if not isinstance(fields, dict) or not {"format_version", "known"} <= fields.keys():
                raise ValueError("it is not a baseline, which --write-baseline makes")
            check_format_version(str(fields["format_version"]), FORMAT_VERSION)
            known = _expect(dict, fields["known"], "known")
            return cls({name: _read_section(known[name], f"known.{name}") for name in known})

    def text(self) -> str:
        """Sorted, and with no versions or times, so that it changes only when the failures do."""
        known = {name: self.sections[name].fields() for name in sorted(self.sections)}
        return to_json({"format_version": FORMAT_VERSION, "known": known}) + "\n"

    def updated_by(self, check: Check) -> "Baseline":
        """Runtimes and cases that the check did not run keep their entries."""
        sections = dict(self.sections)
        for runtime in check.runtimes:
            if not runtime.judged:
                continue
            section = _Section(check.suite_version, check.seed, {})
            if (older := sections.get(runtime.name)) and not older.mismatch(check):
                section = older if check.folder else replace(section, cases=older.cases)
            cases = dict(section.cases)
            for outcome in runtime.outcomes:
                cases.pop(outcome.case, None)
                if outcome.failures:
                    cases[outcome.case] = _known_of(outcome)
            sections[runtime.name] = replace(section, cases=cases)
        return Baseline(sections)

    def applied_to(self, check: Check, name: str) -> Check:
        """Marks the failures that are known."""
        runtimes = tuple(self._marked(runtime, check) for runtime in check.runtimes)
        return replace(check, runtimes=runtimes, baseline=name)

    def _marked(self, runtime: RuntimeResult, check: Check) -> RuntimeResult:
        section = self.sections.get(runtime.name)
        if section is None:
            reason = f"it lists {', '.join(self.sections) or 'no runtime'}"
        else:
            reason = section.mismatch(check)
        if section is None or reason:
            return replace(runtime, notes=(*runtime.notes, f"the baseline is not used: {reason}"))
        cases = section.cases

        def mark(outcome: Outcome) -> Outcome:
            listed = cases.get(outcome.case)
            known = bool(outcome.failures and listed and listed.covers(outcome))
            return replace(outcome, known=known)

        return replace(
            runtime,
            outcomes=tuple(map(mark, runtime.outcomes)),
            findings=tuple(
                replace(finding, outcomes=tuple(map(mark, finding.outcomes)))
                for finding in runtime.findings
            ),
            notes=(*runtime.notes, *_stale_notes(runtime, cases)),
        )
