"""Reads a tensor that some runtime wrote, when a model says what its type and shape should be.

The values that it should have play no part.
"""

import math
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from halfpixel import _files as files
from halfpixel._files import npy, protobuf
from halfpixel._files.access import reading
from halfpixel._files.expected import RAW_FORMATS, Expected
from halfpixel._files.picture import Array
from halfpixel._files.readings import Dump, Readings
from halfpixel._limits import check_claimed_shape
from halfpixel._observed import converted, is_text
from halfpixel._text import decode

__all__ = ["EXTENSIONS", "Dump", "Expected", "conformed", "read_dump"]

_FORMATS_BY_EXTENSION = {".bin": "raw", ".raw": "raw", ".hex": "hex", ".memh": "hex"}
_TABLE_EXTENSIONS = (".csv", ".tsv", ".json")
_TEXT_EXTENSIONS = (*_TABLE_EXTENSIONS, ".txt", ".log", ".mem")
EXTENSIONS = (*_FORMATS_BY_EXTENSION, *_TEXT_EXTENSIONS, ".dat", ".data", ".dump", ".out")
_TEXT = re.compile(r"[^\x00-\x08\x0e-\x1f\x7f\ufffd]*")
_NUMBERS = re.compile(r"\s*+[-+\d.e]++[\s,;]++[-+\d.][-+\d.e\s,;]*+", re.ASCII)
# NumPy puts Python's numbers in these, so they say nothing of the runtime's type.
_CONTAINERS = ("int64", "float64", "complex128")


def conformed(array: Array, expected: Expected, typed: bool = True) -> Dump:
    """Undoes what saving an array often does to it: a wider type, or axes dropped.

    `typed` says that the file could have held the expected type. An output then keeps its own.
    """
    notes = []
    dtype, shape = expected.dtype, expected.shape
    keeps_type = typed and expected.role == "output" and array.dtype.name not in _CONTAINERS
    if dtype is not None and array.dtype != dtype and not is_text(dtype) and not keeps_type:
        try:
            exact = converted(array, dtype, "it")
        except TypeError as error:
            raise ValueError(error) from None
        notes.append(f"its {array.dtype} values were converted, exactly, to {dtype}")
        array = exact
    if shape is not None and array.ndim == 1 != len(shape):
        shape = expected.shape_for(array.size)
    if shape is not None and array.ndim != len(shape) and array.size == math.prod(shape):
        lengths = [length for length in array.shape if length != 1]
        if len(lengths) <= 1 or lengths == [length for length in shape if length != 1]:
            notes.append(f"its shape {list(array.shape)} was read as {list(shape)}")
            array = array.reshape(shape)
    return Dump(array, notes)


def _from_npy(array: Array, expected: Expected) -> Dump:
    return conformed(array, expected, expected.dtype is None or npy.can_hold(expected.dtype))


def _read_by_content(path: Path, expected: Expected) -> Dump:
    check_claimed_shape([path.stat().st_size], 1)
    data = path.read_bytes()
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return _from_npy(npy.read(path), expected)
    suffix = path.suffix.lower()
    form = expected.format or _FORMATS_BY_EXTENSION.get(suffix)
    if form == "pb":
        return conformed(protobuf.read(path), expected)
    readings = Readings(expected)
    if form in RAW_FORMATS:
        readings.try_raw(data, form)
    elif form or suffix in _TEXT_EXTENSIONS:
        readings.try_text(decode(data, "replace"), form, suffix in _TABLE_EXTENSIONS)
    else:
        with suppress(ValueError), reading(path):
            readings.try_format("pb", partial(conformed, protobuf.read(path), expected))
        if _TEXT.fullmatch(text := decode(data, "replace")):
            readings.try_text(text)
            if _NUMBERS.fullmatch(text):  # It is far likelier to be faulty text than sound bytes.
                readings.require_one(f"if it is raw bytes, give --{expected.role}-format raw")
        # Nearly any bytes are raw elements of an open shape, so there they are the last resort.
        if expected.count is not None or not readings.were_tried:
            readings.try_raw(data, "raw")
    return readings.the_one()


def _read(path: Path, expected: Expected) -> Dump:
    if not files.is_known(path):
        with reading(path):
            return _read_by_content(path, expected)
    array = files.read_array(path, expected.name, expected.shape)
    with reading(path):
        if files.is_picture(path):
            return conformed(array, expected, typed=False)
        return (conformed if path.suffix.lower() == ".pb" else _from_npy)(array, expected)


def read_dump(path: Path, expected: Expected) -> Dump:
    dump = _read(path, expected)
    return replace(dump, notes=[f"{path}: {note}" for note in dump.notes])
