"""Elements as bare bytes."""

from typing import Literal

import numpy as np

from halfpixel._files.expected import Expected
from halfpixel._files.picture import Array


def read_unpacked(data: bytes, expected: Expected, byte_order: Literal["<", ">"] = "<") -> Array:
    """A type under a byte takes a whole one, whose spare bits are zero or extend the sign."""
    element = expected.element()
    whole, rest = divmod(len(data), element.dtype.itemsize)
    part = " and part of another" if rest else ""
    holds = f"{whole} {element.dtype} elements{part} ({len(data)} bytes)"
    shape = expected.shape_for(whole, holds)
    if rest:
        raise ValueError(f"it holds {holds}, but the {expected.role} has {whole} elements")
    codes = np.frombuffer(data, element.storage.newbyteorder(byte_order)).astype(element.storage)
    if element.bits < 8:
        signed = element.integers is not None and element.integers.start < 0
        extended = signed & (codes >= 256 - (1 << (element.bits - 1)))
        if (wide := np.flatnonzero((codes >> element.bits != 0) & ~extended)).size:
            raise ValueError(f"byte {wide[0]} is {codes[wide[0]]}, which is no {element.dtype}")
        codes &= (1 << element.bits) - 1
    return codes.view(element.dtype).reshape(shape)


def read_packed(data: bytes, expected: Expected) -> Array:
    """As ONNX packs a type under a byte: a stream of bits, least significant first."""
    element, count = expected.element(), expected.count
    if count is None:  # The last byte may or may not end in padding.
        raise ValueError(
            f"packed {element.dtype} elements cannot be counted; give {expected.shape_option}, "
            f"or --{expected.role}-format raw-unpacked if each has a byte"
        )
    used = count * element.bits
    if len(data) != (needed := -(-used // 8)):
        raise ValueError(
            f"it holds {len(data)} bytes, but {count} packed {element.dtype} elements take {needed}"
        )
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    rows = bits[:used].reshape(count, element.bits)
    return read_unpacked(np.packbits(rows, axis=1, bitorder="little").tobytes(), expected)
