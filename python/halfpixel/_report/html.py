"""One self-contained page. It has no scripts, and loads nothing."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import jinja2
from markupsafe import Markup

import halfpixel as hp
from halfpixel._check.results import VERDICTS, Check, Example, Finding, RuntimeResult
from halfpixel._report import pictures, wording
from halfpixel._report.matrix import Row, rows_of
from halfpixel._report.tensors import Listing, attribute_value, differing, listing_of


@dataclass(frozen=True)
class _Link:
    """To the finding that best accounts for a cell."""

    anchor: str
    title: str


def _anchor(column: int, finding: Finding) -> str:
    return f"runtime-{column}-{finding.name}"


def _links(column: int, runtime: RuntimeResult) -> dict[tuple[str, str], _Link]:
    """By feature and verdict."""
    counts: dict[tuple[str, str], Counter[_Link]] = defaultdict(Counter)
    for finding in runtime.findings:
        link = _Link(_anchor(column, finding), wording.title_of(finding))
        for outcome in finding.outcomes:
            for feature in outcome.features or [outcome.operator]:
                counts[feature, finding.verdict][link] += 1
    return {key: links.most_common(1)[0][0] for key, links in counts.items()}


def _groups(rows: list[Row]) -> dict[str, list[tuple[str, Row]]]:
    """The feature "Resize: mode linear" is the row "mode linear" of the group "Resize"."""
    groups = defaultdict(list)
    for row in rows:
        group, _, label = row.feature.partition(": ")
        groups[group].append((label or "all", row))
    return dict(groups)


def _attributes(example: Example) -> str:
    pairs = [f"{key}={attribute_value(value)}" for key, value in example.attributes.items()]
    return ", ".join([f"opset {example.opset}", *pairs])


def _listings(example: Example) -> list[Listing]:
    expected, observed = example.expected, example.observed
    inputs = [listing_of(name, array) for name, array in example.inputs.items()]
    if observed is None:
        return [*inputs, listing_of("answer", expected)]
    marks = differing(expected, observed) if expected.shape == observed.shape else None
    return [*inputs, listing_of("answer", expected, marks), listing_of("output", observed, marks)]


def _pictures(example: Example) -> list[pictures.Picture]:
    if example.observed is None:
        return []
    source = next(iter(example.inputs.values()), None)
    return pictures.pictures_of(example.expected, example.observed, source)


def _script_uri(finding: Finding) -> str:
    return pictures.data_uri("text/x-python", finding.script.encode(errors="backslashreplace"))


def _shown(value: Any) -> Any:
    """Runs on every value, before it is escaped: HTML has no escape for control characters."""
    is_plain_text = isinstance(value, str) and not isinstance(value, Markup)
    return wording.printable_lines(value) if is_plain_text else value


def render(check: Check) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("halfpixel._report"),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["thousands"] = "{:,}".format
    environment.globals |= {
        "verdicts": VERDICTS,
        "wording": wording,
        "colours": pictures,
        "anchor": _anchor,
        "attributes_of": _attributes,
        "listings_of": _listings,
        "pictures_of": _pictures,
        "script_uri": _script_uri,
    }
    return environment.get_template("check.html").render(
        check=check,
        version=hp.__version__,
        groups=_groups(rows_of(check)),
        links=[_links(column, runtime) for column, runtime in enumerate(check.runtimes)],
    )
