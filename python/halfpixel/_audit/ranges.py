"""--shape with ranges, as in x:1x3x32..128x32."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import onnx

from halfpixel._model.inputs import input_named

_LENGTHS = re.compile(r"([0-9]{1,18})(?:\.\.([0-9]{1,18})(?:/([0-9]{1,18}))?)?")
_MOST_SIZES = 8192

Shapes = dict[str, list[int]]


def parse_ranges(text: str) -> list[range]:
    """One for each axis. A plain length is a range of one."""
    ranges = []
    for word in re.split(r"[x,\s]+", text.strip()):
        if not (match := _LENGTHS.fullmatch(word)):
            raise ValueError(
                f"--shape has {word!r}, which is no length or range; write NAME:1x3x64x64, "
                "NAME:1x3x32..128x64, or with a step, NAME:1x3x32..128/32x64"
            )
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1) or -1))
        if not ranges[-1] or ranges[-1].step < 0:
            raise ValueError(f"--shape has the range {word}, which holds no size")
        if len(ranges[-1]) > _MOST_SIZES:
            raise ValueError(f"--shape has the range {word}, of more than {_MOST_SIZES} sizes")
    return ranges


@dataclass(frozen=True)
class Sweep:
    """Axes that move together, since the model gives them one symbol."""

    axes: list[tuple[str, int]]
    sizes: range

    @property
    def label(self) -> str:
        return ", ".join(f"{name} axis {axis}" for name, axis in self.axes)

    def at(self, size: int, base: Shapes) -> Shapes:
        return {
            name: [size if (name, axis) in self.axes else n for axis, n in enumerate(shape)]
            for name, shape in base.items()
        }


def at_roundest(base: Shapes, sweeps: Sequence[Sweep]) -> Shapes:
    """Each range at the size that can be halved most often, as a network's skips need."""
    for sweep in sweeps:
        base = sweep.at(max(sweep.sizes, key=lambda size: size & -size), base)
    return base


def plan_sweeps(
    graph: onnx.GraphProto, given: Mapping[str, list[range]]
) -> tuple[Shapes, list[Sweep]]:
    """The shapes at the start of every range, and the ranges."""
    base: Shapes = {}
    together = defaultdict(list)
    for word, ranges in given.items():
        info = input_named(graph, word)
        if info.name in base:
            raise ValueError(f"--shape is given twice for {info.name!r}")
        base[info.name] = [each.start for each in ranges]
        symbols = dict(enumerate(axis.dim_param for axis in info.type.tensor_type.shape.dim))
        for axis, sizes in enumerate(ranges):
            if len(sizes) > 1:
                symbol = symbols.get(axis, "")
                key = symbol if symbol.isidentifier() else (info.name, axis)
                together[key, sizes].append((info.name, axis))
    return base, [Sweep(axes, sizes) for (_, sizes), axes in together.items()]
