"""One self-contained page. It has no scripts, and loads nothing."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

import halfpixel as hp
from halfpixel._check.results import VERDICTS, Check, Example, Finding, RuntimeResult
from halfpixel._observed import Array
from halfpixel._report import pictures, wording
from halfpixel._report.matrix import groups_of, rows_counting
from halfpixel._report.tensors import (
    Listing,
    attribute_value,
    differing,
    listing_of,
    type_and_shape,
)
from halfpixel._text import count_of

_MOST_PARAMETERS = 12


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
            for feature in rows_counting(outcome):
                counts[feature, finding.verdict][link] += 1
    return {key: links.most_common(1)[0][0] for key, links in counts.items()}


def _attributes(example: Example) -> str:
    pairs = [f"{key}={attribute_value(value)}" for key, value in example.attributes.items()]
    return ", ".join([f"opset {example.opset}", *pairs])


def _given(example: Example) -> dict[str, Array]:
    """The data comes first. An empty parameter is an absent one."""
    inputs = enumerate(example.inputs.items())
    return {name: array for index, (name, array) in inputs if index == 0 or array.size}


def _operands(example: Example) -> str:
    """Parameters by their values, and data by its type and shape."""
    parts = []
    for index, (name, array) in enumerate(_given(example).items()):
        values = " ".join(text for row in listing_of(name, array).rows for text, _ in row)
        is_parameter = index > 0 and array.size <= _MOST_PARAMETERS
        parts.append(f"{name} {values if is_parameter else type_and_shape(array)}")
    return "; ".join(parts)


def _listings(example: Example) -> list[list[Listing]]:
    """The inputs, and then the outputs."""
    expected, observed = example.expected, example.observed
    inputs = [listing_of(name, array) for name, array in _given(example).items()]
    if observed is None:
        return [inputs, [listing_of("answer", expected)]]
    marks = differing(expected, observed) if expected.shape == observed.shape else None
    return [inputs, [listing_of("answer", expected, marks), listing_of("output", observed, marks)]]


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


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("halfpixel._report"),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.filters["thousands"] = "{:,}".format
    made.globals |= {
        "verdicts": VERDICTS,
        "wording": wording,
        "colours": pictures,
        "anchor": _anchor,
        "count_of": count_of,
        "attributes_of": _attributes,
        "operands_of": _operands,
        "listings_of": _listings,
        "pictures_of": _pictures,
        "script_uri": _script_uri,
    }
    return made


def render(check: Check) -> str:
    template = environment().get_template("check.html")
    return template.render(
        check=check,
        version=hp.__version__,
        groups=groups_of(check),
        links=[_links(column, runtime) for column, runtime in enumerate(check.runtimes)],
    )
