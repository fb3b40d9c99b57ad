"""Sets an output beside the one that the model's source gives."""

from fractions import Fraction

import numpy as np

from halfpixel import _native
from halfpixel._native import Convention
from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array
from halfpixel._suite.bounds import rounding_bounds


def output_of(call: Call, like: Convention | None) -> Array:
    """PyTorch had the scale that its user typed; only the export narrowed it to float32."""
    if like is not None and like.name == "pytorch" and "scales" in call.keywords:
        typed = [float(Fraction(_native.simplest_fraction(s))) for s in call.keywords["scales"]]
        call = Call(call.function, call.arguments, {**call.keywords, "scales": typed})
    return call.run(like=like, exported=True)[0]


def disagreement(call: Call, observed: Array, expected: Array) -> str:
    """Empty if they differ by no more than two honest roundings of the call's answer can."""
    if observed.shape != expected.shape:
        return f"the shape is {list(observed.shape)}, not {list(expected.shape)}"
    if expected.dtype.kind in "OSUTbc" or call.keywords.get("mode") == "nearest":
        count = np.count_nonzero((observed != expected) & (expected == expected))
        return f"{count:,} of {expected.size:,} outputs differ" if count else ""
    first, second = observed.astype(np.float64), expected.astype(np.float64)
    with np.errstate(invalid="ignore"):
        apart = np.where((first == second) | (first != first) & (second != second), 0, np.inf)
        np.abs(first - second, out=apart, where=np.isfinite(first) & np.isfinite(second))
        slack = np.zeros(())
        if apart.any() and expected.dtype.kind not in "iu":
            least, greatest = rounding_bounds(call, call.run()[0])
            if least.shape == apart.shape:
                slack = np.nan_to_num(greatest.astype(np.float64) - least.astype(np.float64))
    count = np.count_nonzero(apart > slack)
    return (
        f"{count:,} of {apart.size:,} outputs differ, by up to {apart.max():.3g}" if count else ""
    )
