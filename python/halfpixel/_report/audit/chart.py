"""Lays out the chart of the error along a network. The page draws it."""

import math
from dataclasses import dataclass

from halfpixel._audit.results import NetworkRun, Point
from halfpixel._report.audit.network_phrases import percent

WIDTH, HEIGHT = 960, 260
LEFT, RIGHT, TOP, BOTTOM = 64, 950, 12, 226
_MOST_DECADES = 8
_MOST_LABELS = 5
_WIDEST_BAR = 22
_STYLES = {None: "exact", "ties": "rounding"}


@dataclass(frozen=True)
class Bar:
    x: float
    y: float
    width: float
    height: float
    style: str
    title: str


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    line: str  # SVG's points.
    ticks: list[tuple[float, str]]  # A height and its label.
    labels: list[tuple[float, str, str]]  # A place, an anchor and a node's name.


def _title(point: Point) -> str:
    own = "unjudged" if point.own is None else f"own error {percent(point.own)}"
    return f"{point.name} ({point.operator}): {own}; so far {percent(point.accumulated)}"


def chart_of(run: NetworkRun) -> Chart | None:
    """Errors span many decades, so the scale is logarithmic, with its floor for none at all."""
    points = run.points
    if len(points) < 2:
        return None
    sizes = [it for each in points for it in (each.own, each.accumulated) if it and it < math.inf]
    top = math.ceil(math.log10(max([*sizes, 1e-2])))
    floor = max(math.floor(math.log10(min([*sizes, 10.0 ** (top - 2)]))) - 1, top - _MOST_DECADES)
    pitch = (RIGHT - LEFT) / len(points)
    width = min(max(pitch * 0.7, 0.5), _WIDEST_BAR)

    def x_of(index: int) -> float:
        return round(LEFT + (index + 0.5) * pitch, 1)

    def y_of(size: float) -> float:
        decade = min(max(math.log10(size), floor), top) if size else floor
        return round(BOTTOM - (decade - floor) / (top - floor) * (BOTTOM - TOP), 1)

    bars = []
    for index, point in enumerate(points):
        y = min(y_of(point.own or 0), BOTTOM - 2)
        style = "unjudged" if point.own is None else _STYLES.get(point.kind, "wrong")
        bars.append(Bar(x_of(index) - width / 2, y, width, BOTTOM - y, style, _title(point)))
    count = min(len(points), _MOST_LABELS)
    labelled = [round(i * (len(points) - 1) / (count - 1)) for i in range(count)]
    anchors = ["start", *["middle"] * (count - 2), "end"]
    return Chart(
        bars,
        " ".join(f"{x_of(index)},{y_of(it.accumulated)}" for index, it in enumerate(points)),
        [(BOTTOM, "0"), *((y_of(10.0**it), percent(10.0**it)) for it in range(floor + 1, top + 1))],
        [
            (x_of(it), anchor, points[it].name[-24:])
            for it, anchor in zip(labelled, anchors, strict=True)
        ],
    )
