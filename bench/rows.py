"""What is timed."""

import math
import random
from dataclasses import dataclass
from typing import Any, Literal

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class ResizeRow:
    number: int
    type_name: str
    layout: Literal["HWC", "CHW", "CDHW"]
    channels: int
    source: tuple[int, ...]  # With several images, the greatest lengths.
    target: tuple[int, ...]
    mode: str
    antialias: bool = False
    images: int = 1  # Several take new sizes on every repetition, so planning is timed too.
    shortest_side: int = 0

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(ml_dtypes.bfloat16 if self.type_name == "bfloat16" else self.type_name)

    @property
    def channels_last(self) -> bool:
        return self.layout == "HWC"

    @property
    def axes(self) -> list[int]:
        return [0, 1] if self.channels_last else list(range(1, len(self.source) + 1))

    @property
    def cubic_coeff_a(self) -> float:
        """As the peers have it: Pillow's filter with antialias, OpenCV's without."""
        return -0.5 if self.antialias else -0.75

    @property
    def attributes(self) -> dict[str, Any]:
        """ONNX's attributes, where they differ from its defaults."""
        attributes: dict[str, Any] = {"mode": self.mode}
        if self.antialias:
            attributes |= {"antialias": 1, "exclude_outside": 1}
        if self.antialias and self.mode == "cubic":
            attributes["cubic_coeff_a"] = self.cubic_coeff_a
        return attributes

    def shape(self, lengths: tuple[int, ...]) -> tuple[int, ...]:
        return (*lengths, self.channels) if self.channels_last else (self.channels, *lengths)

    def new_output(self) -> Array:
        return aligned_empty(self.shape(self.target), self.dtype)

    def __str__(self) -> str:
        source, target = ("x".join(map(str, lengths)) for lengths in (self.source, self.target))
        if self.images > 1:
            source = f"{self.images} images of {self.shortest_side} to {self.source[0]} a side"
        data = f"{self.type_name} {self.layout} x{self.channels}"
        return f"{data}, {source} → {target} {self.mode}" + ", antialias" * self.antialias


def aligned_empty(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Starts on a cache line, so that the allocator's luck favours nobody."""
    size = int(np.prod(shape)) * dtype.itemsize
    buffer = np.full(size + 64, 1, np.uint8)
    start = -buffer.ctypes.data % 64
    return buffer[start : start + size].view(dtype).reshape(shape)


def random_inputs(row: ResizeRow, rng: np.random.Generator) -> list[Array]:
    """One repetition's data: integers over their whole range, floats from a normal distribution."""
    x = aligned_empty(row.shape(row.source), row.dtype)
    if row.dtype.kind in "iu":
        words = rng.bit_generator.random_raw(x.nbytes // 8 + 1)
        x.reshape(-1).view(np.uint8)[:] = words.view(np.uint8)[: x.nbytes]
    else:
        x[...] = rng.standard_normal(x.shape, np.float64 if x.itemsize > 4 else np.float32)
    if row.images == 1:
        return [x]
    # The images share their bytes, so each is in the cache as a newly decoded one would be.
    sides = rng.integers(row.shortest_side, np.add(row.source, 1), (row.images, len(row.source)))
    shapes = [row.shape(tuple(lengths)) for lengths in sides]
    return [x.reshape(-1)[: np.prod(shape)].reshape(shape) for shape in shapes]


ROWS = {
    row.number: row
    for row in (
        ResizeRow(1, "uint8", "HWC", 3, (1080, 1920), (360, 640), "linear"),
        ResizeRow(2, "uint8", "HWC", 3, (720, 1280), (640, 640), "linear"),
        ResizeRow(3, "uint8", "HWC", 3, (375, 500), (224, 224), "linear"),
        ResizeRow(4, "uint8", "HWC", 3, (1080, 1920), (224, 224), "linear", True),
        ResizeRow(5, "uint8", "HWC", 3, (375, 500), (256, 341), "cubic", True),
        ResizeRow(6, "uint8", "HWC", 3, (540, 960), (1080, 1920), "cubic"),
        ResizeRow(7, "uint8", "HWC", 3, (720, 1280), (1080, 1920), "linear"),
        ResizeRow(8, "uint8", "HWC", 64, (64, 64), (128, 128), "linear"),
        ResizeRow(9, "uint8", "CHW", 64, (64, 64), (128, 128), "linear"),
        ResizeRow(10, "float32", "CHW", 256, (40, 40), (80, 80), "nearest"),
        ResizeRow(11, "float32", "CHW", 64, (64, 64), (128, 128), "linear"),
        ResizeRow(12, "float32", "HWC", 64, (64, 64), (128, 128), "linear"),
        ResizeRow(13, "float32", "CHW", 21, (65, 65), (513, 513), "linear"),
        ResizeRow(14, "float32", "CHW", 3, (1080, 1920), (224, 224), "linear", True),
        ResizeRow(15, "float32", "CHW", 384, (37, 37), (64, 64), "cubic"),
        ResizeRow(16, "uint8", "HWC", 3, (3279, 4928), (567, 852), "linear", True),
        ResizeRow(17, "float16", "CHW", 64, (64, 64), (128, 128), "linear"),
        ResizeRow(18, "float32", "CDHW", 16, (32, 32, 32), (64, 64, 64), "linear"),
        ResizeRow(19, "uint8", "HWC", 3, (800, 800), (224, 224), "cubic", True, 200, 300),
        ResizeRow(20, "float32", "CHW", 1, (8, 8), (16, 16), "linear"),
    )
}

# The same kinds of work, with ratios that have no short period and with other channel counts.
OTHER_SIZES = {
    row.number: row
    for row in (
        ResizeRow(31, "uint8", "HWC", 1, (901, 1203), (500, 707), "linear"),
        ResizeRow(32, "uint8", "HWC", 4, (333, 517), (701, 1093), "linear"),
        ResizeRow(33, "uint8", "HWC", 3, (333, 517), (600, 911), "cubic"),
        ResizeRow(34, "uint8", "HWC", 1, (1000, 1500), (301, 455), "linear", True),
        ResizeRow(35, "uint8", "HWC", 4, (1213, 1777), (301, 455), "linear", True),
        ResizeRow(36, "uint8", "HWC", 3, (701, 907), (400, 530), "cubic", True),
        ResizeRow(37, "uint8", "HWC", 24, (47, 61), (101, 127), "linear"),
        ResizeRow(38, "float32", "CHW", 96, (31, 45), (93, 135), "nearest"),
        ResizeRow(39, "float32", "CHW", 48, (53, 71), (117, 150), "linear"),
        ResizeRow(40, "float32", "HWC", 3, (333, 517), (701, 1093), "linear"),
        ResizeRow(41, "float32", "HWC", 128, (23, 40), (45, 80), "linear"),
        ResizeRow(42, "float32", "CHW", 4, (701, 907), (250, 333), "cubic", True),
    )
}


def random_rows(count: int, seed: int, most_elements: float = 5e7) -> list[ResizeRow]:
    """Sides of 30 to 4,000, spread evenly in their logarithm. The two axes scale about alike.

    A quarter have a simple ratio, as most of the resizes inside networks do.
    """
    draw = random.Random(seed)

    def between(low: float, high: float) -> float:
        return math.exp(draw.uniform(math.log(low), math.log(high)))

    rows: list[ResizeRow] = []
    while len(rows) < count:
        side, ratio = between(30, 4000), between(1 / 8, 8)
        source = [round(side), round(side * between(2 / 3, 2))]
        target = [round(length * ratio * between(0.8, 1.25)) for length in source]
        if draw.random() < 1 / 4:
            ratio = draw.choice([2, 2, 2, 4, 3, 1.5, 0.5])
            source = [length - length % 2 for length in source]
            target = [round(length * ratio) for length in source]
        channels = draw.choice([1, 3, 3, 3, 4, draw.choice([2, 8, 16, 21, 32, 64, 128])])
        mode = draw.choice(["nearest", "linear", "linear", "cubic"])
        antialias = mode != "nearest" and ratio < 1 and draw.random() < 0.6
        type_name, last = draw.choice(["uint8", "float32"]), draw.random() < 0.5
        fits = channels * max(math.prod(source), math.prod(target)) <= most_elements
        if fits and all(30 <= length <= 4000 for length in (*source, *target)):
            sizes = tuple(source), tuple(target)
            number = 101 + len(rows)
            layout: Literal["HWC", "CHW"] = "HWC" if last else "CHW"
            rows.append(ResizeRow(number, type_name, layout, channels, *sizes, mode, antialias))
    return rows
