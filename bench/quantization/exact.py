"""The answer for a whole row in NumPy, whose operations round once each as Q1 to Q6 ask.

It uses nothing of the library, and holds for the rows' finite data only.
"""

import numpy as np

from bench.quantization.rows import LEVELS, QuantizeRow
from bench.rows import Array


def _fake(row: QuantizeRow, x: Array) -> Array:
    low, high, first, last = row.parameters
    steps = np.float32(LEVELS - 1)
    inside = np.rint((x - low) / (high - low) * steps) / steps * (last - first) + first
    return np.where(x <= low, first, np.where(x > high, last, inside))


def _linear(row: QuantizeRow, x: Array) -> Array:
    scale, zero_point = row.spread(row.scale), row.spread(row.zero_point)
    values = x.astype(np.float32).reshape(row.blocked_shape)
    if row.operation == "dequantize":
        return np.asarray((values - zero_point) * scale)
    if row.operation == "dynamic":
        low, high = x.min(initial=0), x.max(initial=0)
        scale = (high - low) / np.float32(255)
        zero_point = np.rint(-low / scale)
    # A float32 quotient has bits enough for a second rounding, to float16, to do no harm.
    quotient = (values / scale).astype(row.scale.dtype, copy=False).astype(np.float32, copy=False)
    return np.asarray(
        np.clip(quotient if row.is_float8 else np.rint(quotient) + zero_point, *row.limits)
    )


def check(row: QuantizeRow, x: Array, y: Array) -> None:
    """Raises unless every element of y has the answer's bits."""
    answer = (_fake if row.operation == "fake" else _linear)(row, x).astype(row.target)
    if answer.tobytes() != y.tobytes():
        raise AssertionError(f"{row}: the output is not the answer")


def steps_apart(row: QuantizeRow, result: Array, answer: Array) -> float:
    """The greatest distance, in steps of the quantized type."""
    if row.target.name.startswith("float8"):  # Its codes are in order of size.
        codes = (each.view(np.uint8).astype(np.int16) for each in (result, answer))
        got, want = (np.where(each < 128, each, 128 - each) for each in codes)
    else:
        got, want = result.astype(np.float32), answer.astype(np.float32)
    step = float(row.scale.min()) if row.operation in ("dequantize", "fake") else 1
    return float(np.abs(got - want).max()) / step
