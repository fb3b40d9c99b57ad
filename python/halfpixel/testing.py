"""Assertions for other people's test suites."""

from collections.abc import Iterable
from typing import Any

from halfpixel._conventions import Like
from halfpixel._explain import explain
from halfpixel._explanation import Explanation

__all__ = ["assert_conforms"]


def assert_conforms(
    model: Any,
    inputs: Any = None,
    y: Any = None,
    *,
    strict: bool = False,
    fail_on: str | Iterable[str] = (),
    max_error: float | None = None,
    max_bias: float | None = None,
    allow_unjudged: bool = False,
    against: Like | None = None,
    opset: int | None = None,
    threads: int | None = None,
) -> Explanation:
    """Raises AssertionError, with the whole report, unless the output passes.

    It takes the arguments of halfpixel.explain, or one Explanation, and a budget as in
    Explanation.failures. It returns the Explanation.

        assert_conforms(model, {"X": x}, y)
        assert_conforms(halfpixel.explain_resize(x, y, mode="linear"), strict=True)
    """
    __tracebackhide__ = True  # pytest then points at the caller.
    if isinstance(model, Explanation) and inputs is None and y is None:
        explanation = model
    elif y is None:
        raise TypeError("assert_conforms: give a model, its inputs and y, or one Explanation")
    else:
        explanation = explain(model, inputs, y, against=against, opset=opset, threads=threads)
    if reasons := explanation.failures(
        strict=strict,
        fail_on=fail_on,
        max_error=max_error,
        max_bias=max_bias,
        allow_unjudged=allow_unjudged,
    ):
        raise AssertionError("\n".join([*(f"fails: {each}" for each in reasons), str(explanation)]))
    return explanation
