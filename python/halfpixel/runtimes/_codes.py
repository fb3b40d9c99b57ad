"""Tensors of the types that NumPy lacks, for runtimes that do not depend on ml_dtypes.

Such a tensor is an array of unsigned codes, in a field that bears the type's name.
"""

import re
from collections.abc import Sequence
from typing import Any

import ml_dtypes
import numpy as np

from halfpixel._onnx.tensors import Array


def is_foreign(dtype: np.dtype[Any]) -> bool:
    return dtype.type.__module__ == "ml_dtypes"


def to_codes(x: Array) -> Array:
    return x.view([(x.dtype.name, f"u{x.itemsize}")]) if is_foreign(x.dtype) else x


def from_codes(x: Array) -> Array:
    return x.view(getattr(ml_dtypes, x.dtype.names[0])) if x.dtype.names else x


def type_name(x: Array) -> str:
    return x.dtype.names[0] if x.dtype.names else x.dtype.name


def bits_of(name: str) -> int:
    return int(re.findall(r"\d+", name)[0])


def packed(x: Array) -> bytes:
    """As ONNX stores a tensor: narrow elements share a byte, the first in its low bits."""
    if not x.dtype.names:
        return x.tobytes()
    rows = np.frombuffer(x.tobytes(), np.uint8).reshape(x.size, x.itemsize)
    bits = np.unpackbits(rows, axis=1, count=bits_of(type_name(x)), bitorder="little")
    return np.packbits(bits, bitorder="little").tobytes()


def unpacked(data: bytes, name: str, shape: Sequence[int]) -> Array:
    width, size = bits_of(name), int(np.prod(shape))
    bits = np.unpackbits(np.frombuffer(data, np.uint8), count=size * width, bitorder="little")
    rows = np.packbits(bits.reshape(size, width), axis=1, bitorder="little")
    return np.frombuffer(rows.tobytes(), [(name, f"u{(width + 7) // 8}")]).reshape(shape)
