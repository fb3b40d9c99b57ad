"""Sets an output beside the one that the model's source gives."""

import numpy as np

from halfpixel import _native
from halfpixel._conventions import convention
from halfpixel._native import Convention
from halfpixel._onnx.tensors import Array
from halfpixel._operation import Operation


def output_of(operation: Operation, like: Convention | None) -> Array:
    """What the source computed, which for a Resize may not be what the export says."""
    if like is not None and "coordinate_transformation_mode" in operation.schema.settings:
        like = convention(_native.source_choices(operation.native(), like))
    return operation.run(like=like)[0]


def disagreement(operation: Operation, observed: Array, expected: Array) -> str:
    """Empty if they differ by no more than two honest roundings of the answer can."""
    if observed.shape != expected.shape:
        return f"the shape is {list(observed.shape)}, not {list(expected.shape)}"
    if expected.dtype.kind in "OSUTbc" or operation.attributes.get("mode") == "nearest":
        count = np.count_nonzero((observed != expected) & (expected == expected))
        return f"{count:,} of {expected.size:,} outputs differ" if count else ""
    first, second = observed.astype(np.float64), expected.astype(np.float64)
    with np.errstate(invalid="ignore"):
        apart = np.where((first == second) | (first != first) & (second != second), 0, np.inf)
        np.abs(first - second, out=apart, where=np.isfinite(first) & np.isfinite(second))
        slack = np.zeros(())
        if apart.any() and expected.dtype.kind not in "iu":
            least, greatest = operation.bounds()
            if least.shape == apart.shape:
                slack = np.nan_to_num(greatest.astype(np.float64) - least.astype(np.float64))
    count = np.count_nonzero(apart > slack)
    return (
        f"{count:,} of {apart.size:,} outputs differ, by up to {apart.max():.3g}" if count else ""
    )
