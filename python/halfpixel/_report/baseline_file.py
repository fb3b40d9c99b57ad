"""What a baseline holds, and its JSON."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from halfpixel._check.results import UNEXPLAINED, VERDICTS
from halfpixel._files.access import reading
from halfpixel._native import cause_names
from halfpixel._text import check_format_version, parse_json, to_json

FORMAT_VERSION = 2
ANY_BITS = "any"  # In place of the digest of garbage, which changes from run to run.

_KINDS = {
    dict: "an object",
    list: "a list",
    str: "text",
    int: "a whole number",
    bool: "true or false",
}
_CAUSES_OF_VERSION_1_ALONE = {"integer-length"}

_Kind = TypeVar("_Kind")


@dataclass(frozen=True)
class Known:
    """How one case is known to fail."""

    verdict: str
    causes: tuple[str, ...]
    max_error: float | None = None
    bits: str = ""  # The output's digest, if the run was strict.
    from_version: int = FORMAT_VERSION  # Of the file that first held it, whose rules judged it.


@dataclass(frozen=True)
class Section:
    """One runtime's part of the file."""

    suite_version: int | None
    seed: int | None
    cases: Mapping[str, Known] = field(default_factory=dict)
    passed: frozenset[str] = frozenset()
    stray_crashes: bool = False  # Some cases died after others, and ran in a new process.


def _findings_fields(cases: Mapping[str, Known]) -> Iterator[dict[str, Any]]:
    groups: dict[tuple[str, tuple[str, ...], int], dict[str, Known]] = defaultdict(dict)
    for name, known in sorted(cases.items()):
        groups[known.verdict, known.causes, known.from_version][name] = known
    for (verdict, causes, version), members in sorted(groups.items()):
        limits = {name: known.max_error for name, known in members.items()}
        fields: dict[str, Any] = {"verdict": verdict, "causes": causes, "cases": limits}
        if bits := {name: known.bits for name, known in members.items() if known.bits}:
            fields["bits"] = bits
        if version != FORMAT_VERSION:
            fields["from_version"] = version
        yield fields


def text_of(sections: Mapping[str, Section]) -> str:
    """Sorted, and with no times and no runtime's version, so that like runs give like text."""
    known = {
        name: {
            "suite_version": section.suite_version,
            "seed": section.seed,
            "findings": list(_findings_fields(section.cases)),
            "stray_crashes": section.stray_crashes,
            "passed": sorted(section.passed),
        }
        for name, section in sorted(sections.items())
    }
    return to_json({"format_version": FORMAT_VERSION, "known": known}) + "\n"


def _expect(kind: type[_Kind], value: Any, place: str) -> _Kind:
    if type(value) is not kind:
        shown = "missing" if value is None else f"{json.dumps(value):.40}"
        raise ValueError(f"{place} is {shown}, but must be {_KINDS[kind]}")
    return value


def _names(value: Any, place: str) -> list[str]:
    return [_expect(str, name, f"an item of {place}") for name in _expect(list, value, place)]


def _read_finding(value: Any, place: str, file_version: int) -> Iterator[tuple[str, Known]]:
    fields = _expect(dict, value, place)
    verdict = _expect(str, fields.get("verdict"), f"{place}.verdict")
    if verdict not in VERDICTS:
        raise ValueError(
            f"{place}.verdict is {verdict!r}, but must be one of {', '.join(VERDICTS)}"
        )
    version = _expect(int, fields.get("from_version", file_version), f"{place}.from_version")
    causes = tuple(sorted(_names(fields.get("causes"), f"{place}.causes")))
    former = _CAUSES_OF_VERSION_1_ALONE if version == 1 else set()
    if unknown := set(causes) - {*cause_names(), UNEXPLAINED, *former}:
        raise ValueError(f"{place}.causes has {min(unknown)!r}, which is not the name of a cause")
    digests = _expect(dict, fields.get("bits", {}), f"{place}.bits")
    for name, limit in _expect(dict, fields.get("cases"), f"{place}.cases").items():
        if limit is not None and not (type(limit) in (int, float) and 0 <= limit < math.inf):
            raise ValueError(f"{place}: {name} has {limit!r}, but takes a largest error, or null")
        bits = _expect(str, digests.get(name, ""), f"{place}.bits.{name}")
        yield name, Known(verdict, causes, limit, bits, version)


def _read_section(value: Any, place: str, file_version: int) -> Section:
    fields = _expect(dict, value, place)
    suite_version, seed = (
        None if fields.get(key) is None else _expect(int, fields[key], f"{place}.{key}")
        for key in ("suite_version", "seed")
    )
    cases: dict[str, Known] = {}
    for index, finding in enumerate(_expect(list, fields.get("findings"), f"{place}.findings")):
        for name, known in _read_finding(finding, f"{place}.findings[{index}]", file_version):
            if cases.setdefault(name, known) != known:
                raise ValueError(f"{place} has the case {name!r} in two findings")
    passed = frozenset(_names(fields.get("passed", []), f"{place}.passed"))
    stray_crashes = _expect(bool, fields.get("stray_crashes", False), f"{place}.stray_crashes")
    return Section(suite_version, seed, cases, passed, stray_crashes)


def read_sections(path: Path) -> dict[str, Section]:
    """By the runtime's name."""
    with reading(path):
        fields = parse_json(path.read_bytes())
        if not isinstance(fields, dict) or not {"format_version", "known"} <= fields.keys():
            raise ValueError("it is not a baseline, which --write-baseline makes")
        check_format_version(str(fields["format_version"]), FORMAT_VERSION)
        version = int(fields["format_version"])
        known = _expect(dict, fields["known"], "known")
        return {name: _read_section(known[name], f"known.{name}", version) for name in known}
