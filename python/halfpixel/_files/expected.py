"""What a model says of a tensor in a file: its type and shape, and never its values."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from halfpixel._files.numerals import BASES, Element

RAW_FORMATS = ("raw", "raw-big-endian", "raw-packed", "raw-unpacked")
FORMATS = (*BASES, *RAW_FORMATS, "pb")


@dataclass(frozen=True)
class Expected:
    """A length of -1 is unknown, as is what is None."""

    role: str  # "input", "output" or "dump", as in the names of the options.
    dtype: np.dtype[Any] | None
    shape: tuple[int, ...] | None
    format: str | None = None
    _: KW_ONLY
    name: str | None = None  # It picks the array from a .npz file of several.

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise ValueError(
                f"the {self.role} format is {self.format!r}; use one of {', '.join(FORMATS)}"
            )

    @property
    def count(self) -> int | None:
        """The number of elements, unless the shape leaves it open."""
        return None if self.shape is None or -1 in self.shape else math.prod(self.shape)

    @property
    def shape_option(self) -> str:
        return f"--{self.role}-shape"

    def shape_for(self, count: int, holds: str | None = None) -> tuple[int, ...]:
        """The shape that `count` elements fill. `holds` describes them in an error."""
        if self.shape is None or self.shape.count(-1) > 1:
            raise ValueError(
                f"neither it nor the model gives the shape; give it with {self.shape_option}"
            )
        known = math.prod(length for length in self.shape if length != -1)
        is_open = -1 in self.shape
        if count == known or (is_open and known and count % known == 0):
            return tuple(count // max(known, 1) if each == -1 else each for each in self.shape)
        needed = f"a multiple of {known}" if is_open else known
        problem = (
            f"it holds {holds or f'{count} elements'}, but the {self.role} has {needed} "
            f"(shape {list(self.shape)})"
        )
        if self.role == "output":
            problem += f"; if the runtime gave another shape, name it with {self.shape_option}"
        raise ValueError(problem)

    def element(self) -> Element:
        if self.dtype is None:
            raise ValueError("neither it nor the model gives the element type; use .npy or .pb")
        return Element.of(self.dtype)
