"""Sets an output beside the one that the model's source gives."""

import numpy as np

import halfpixel as hp
from halfpixel import _native
from halfpixel._native import Convention
from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array
from halfpixel._suite.bounds import rounding_bounds


def output_of(call: Call, like: Convention | None) -> Array:
    """What the source computed, which for a Resize may not be what the export says."""
    if like is not None and call.function is hp.resize:
        like = hp.convention(_native.source_choices(like, *call.arguments, **call.keywords))
    return call.run(like=like)[0]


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
