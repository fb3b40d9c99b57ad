"""For the peers that resize pictures: a tensor is one picture, or one for each plane."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench.rows import Array, ResizeRow
from bench.timing import Call, Form


def takes(row: ResizeRow) -> bool:
    """Many interleaved channels are no picture, and nor is a volume."""
    fits = row.layout == "CHW" or (row.channels_last and row.channels <= 4)
    return fits and row.type_name in ("uint8", "float32")


def picture_form(
    row: ResizeRow,
    load_one: Callable[[Array], Call],
    unpack_one: Callable[[Any], Array] = np.asarray,
) -> Form:
    """Converting to the peer's own pictures, and back, is not timed."""

    def load(x: Array) -> Call:
        calls = [load_one(picture) for picture in ([x] if row.channels_last else x)]
        return calls[0] if len(calls) == 1 else lambda: [call() for call in calls]

    def unpack(results: Any) -> Array:
        if not isinstance(results, list):
            return unpack_one(results).reshape(row.shape(row.target))
        planes = [unpack_one(result).reshape(row.target) for result in results]
        return np.stack(planes)

    return Form(load, unpack)
