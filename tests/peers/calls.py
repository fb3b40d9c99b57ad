"""One call of an operator, in the terms of halfpixel's Python functions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

import halfpixel as hp
from halfpixel.runtimes import Unsupported

Array = NDArray[Any]
Outputs = tuple[Array, ...]


@dataclass(frozen=True)
class Call:
    operator: str
    x: Array
    options: dict[str, Any] = field(default_factory=dict)

    def evaluate(self, like: str | None = None) -> Outputs:
        conventions = {} if like is None else {"like": like}
        result = getattr(hp, self.operator)(self.x, **self.options, **conventions)
        return result if isinstance(result, tuple) else (result,)

    def __str__(self) -> str:
        options = ", ".join(f"{name}={_brief(value)}" for name, value in self.options.items())
        strides = "" if self.x.flags.c_contiguous else f" with strides {self.x.strides}"
        return f"{self.operator}({self.x.dtype}{list(self.x.shape)}{strides}, {options})"

    # The rest is for Resize.

    @property
    def mode(self) -> str:
        return str(self.options.get("mode", "nearest"))

    @property
    def axes(self) -> list[int]:
        return [axis % self.x.ndim for axis in self.options.get("axes", range(self.x.ndim))]

    def along(self, option: str, axes: list[int]) -> list[Any]:
        """The values that `scales` or `sizes` has for some axes."""
        return [self.options[option][self.axes.index(axis)] for axis in axes]

    def choose(self, ways: dict[tuple[str, ...], Any]) -> Any:
        """Looks up the mode and the transformation, and for nearest its rounding."""
        key = (self.mode, self.options.get("coordinate_transformation_mode", "half_pixel"))
        rounding = [self.options.get("nearest_mode", "round_prefer_floor")]
        try:
            return ways[(*key, *rounding) if self.mode == "nearest" else key]
        except KeyError as error:
            raise Unsupported(f"it has no {error}") from None


def _brief(value: Any) -> str:
    if not isinstance(value, np.ndarray | np.generic):
        return repr(value)
    return f"{value.dtype}({value.tolist()})" if value.size < 7 else f"{value.dtype}{value.shape}"
