"""The byte limit, for tensors whose size a file or a model only claims."""

import math
from collections.abc import Sequence

from halfpixel._native import max_bytes


def check_claimed_shape(shape: Sequence[int], element_bytes: int) -> int:
    """Returns the tensor's size in bytes, or refuses it before anything is allocated."""
    if any(length < 0 for length in shape):
        raise ValueError(f"shape {list(shape)} has a negative length")
    size = math.prod(shape) * element_bytes
    if size > max_bytes():
        raise ValueError(
            f"shape {list(shape)} needs {size} bytes, above the limit of {max_bytes()}; "
            "HALFPIXEL_MAX_BYTES sets it"
        )
    return size
