"""An operator with its attributes and inputs: the one form in which Python meets an operator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from halfpixel import _native
from halfpixel._explanation import Explanation, explanation_of
from halfpixel._observed import CERTAIN, Array, Uncertainty, is_text
from halfpixel._schemas import SCHEMAS, Schema
from halfpixel._strings import as_numbers, as_strings, moved

Setting = str | int | float | list[int] | list[float]


@dataclass(frozen=True, eq=False)
class Operation:
    """One node, or a unit. Each method raises ValueError or TypeError if it is not valid."""

    operator: str  # A key of SCHEMAS.
    opset: int
    attributes: Mapping[str, Any]  # Only those that the node states.
    operands: Mapping[str, Array]  # By their names in the schema, with the data first.
    delivery: str = "initializer"  # How parameters arrive; or else "constant" or "input".
    declared_shape: Sequence[int] = ()  # Of the first output, with -1 for an open length (R2).

    @staticmethod
    def from_native(fields: "_native.Fields") -> "Operation":
        *plain, holds_text = fields
        operation = Operation(*plain)  # type: ignore[arg-type]
        return operation.on(as_strings(operation.data)) if holds_text else operation

    @property
    def schema(self) -> Schema:
        return SCHEMAS[self.operator]

    @property
    def data(self) -> Array:
        return next(iter(self.operands.values()))

    @property
    def parameters(self) -> list[Array]:
        """All its operands but the first."""
        return list(self.operands.values())[1:]

    def on(self, data: Array) -> "Operation":
        """With this as its first operand."""
        return replace(self, operands={**self.operands, next(iter(self.operands)): data})

    def native(self, numbers: Array | None = None) -> _native.Operation:
        """It borrows the arrays. Where the data are strings, `numbers` may stand for them."""
        if holds_text := is_text(self.data.dtype):
            operands = self.on(as_numbers(self.data)[0] if numbers is None else numbers).operands
        else:
            operands = self.operands
        # An empty list is absent, and would have no element type.
        attributes = {name: value for name, value in self.attributes.items() if value != []}
        shape = self.declared_shape
        return _native.Operation(
            self.operator, self.opset, attributes, dict(operands), self.delivery, shape, holds_text
        )

    def settings(self) -> dict[str, Any]:
        """Every attribute and list, with the defaults and the opset's rules applied."""
        return dict(self.native().settings())

    def output(self) -> tuple[np.dtype[Any], tuple[int, ...]]:
        """The type and the shape of the first output. No data is read."""
        dtype, shape = self.native().outputs()[0]
        return self.data.dtype if is_text(self.data.dtype) else dtype, shape

    def run(
        self, threads: int | None = None, like: _native.Convention | None = None
    ) -> list[Array]:
        if not is_text(self.data.dtype):
            return self.native().run(threads, like)
        return [moved(self.data, lambda places: self.native(places).run(threads, like)[0])]

    def explain(
        self,
        outputs: Sequence[Array | None],
        uncertainty: Uncertainty = CERTAIN,
        threads: int | None = None,
        against: _native.Convention | None = None,
    ) -> Explanation:
        """Each has the answer's type. Any but the first may be None, or left out."""
        y, *later = outputs
        if against:
            self.run(threads, against)  # A profile may refuse the data, and not only the call.
        how = uncertainty.absolute, uncertainty.relative, threads, against
        if y is None or not is_text(self.data.dtype):
            return explanation_of(self.native().explain(y, later, *how))
        x, y = as_numbers(self.data, y)
        return of_strings(explanation_of(self.native(x).explain(y, later, *how)))

    def bounds(self) -> tuple[Array, Array]:
        """The least and the greatest first output that the verdict `rounding` allows."""
        if is_text(self.data.dtype):
            return (answer := self.run()[0]), answer
        return self.native().bounds()


def of_strings(of_numbers: Explanation) -> Explanation:
    note = "strings are shown as numbers, of which the empty string's is 0"
    return replace(of_numbers, separating_input=None, notes=[note])
