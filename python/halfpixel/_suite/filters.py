"""What narrows the suite."""

from dataclasses import dataclass

from halfpixel import _native
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS
from halfpixel._suite.case import Skipped

OPERATORS = tuple(SCHEMAS)
TYPES = (
    *("float32", "float16", "bfloat16", "float64", "complex64", "complex128", "bool", "string"),
    *(f"{sign}int{bits}" for bits in (2, 4, 8, 16, 32, 64) for sign in ("u", "")),
    *("float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "float8e8m0"),
    *("float6e2m3", "float6e3m2", "float4e2m1"),
)
MODES = tuple(dict.fromkeys(mode for schema in SCHEMAS.values() for mode in schema.modes))
LAYOUTS = tuple(dict.fromkeys(layout for schema in SCHEMAS.values() for layout in schema.layouts))


@dataclass(frozen=True)
class Filters:
    """An empty tuple lets all through."""

    operators: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    layouts: tuple[str, ...] = ()
    max_elements: int | None = None  # Of the input, and of the output.

    def __post_init__(self) -> None:
        for kind, given, known in (
            ("operator", self.operators, OPERATORS),
            ("type", self.types, TYPES),
            ("mode", self.modes, MODES),
            ("layout", self.layouts, LAYOUTS),
        ):
            for name in given:
                if name not in known:
                    raise ValueError(f"there is no {kind} {name!r}; use {', '.join(known)}")
        if self.max_elements is not None and self.max_elements < 1:
            raise ValueError(f"the most elements is {self.max_elements}; it must be at least 1")

    def admits(self, case: Operation | Skipped) -> bool:
        """Of a skipped case only the operators are known, so it passes unless they rule it out."""
        if isinstance(case, Skipped):
            wanted = set(self.operators or OPERATORS)
            wanted.update(*(SCHEMAS[name].unit_of[:1] for name in self.operators))
            return self == Filters() or not wanted.isdisjoint(case.operators)
        return self.native().admits(case.native())

    def native(self) -> _native.Filters:
        most = None if self.max_elements is None else min(self.max_elements, 2**63 - 1)
        return _native.Filters(self.operators, self.types, self.modes, self.layouts, most)
