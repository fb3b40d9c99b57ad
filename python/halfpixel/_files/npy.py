"""NumPy's .npy files, and the .npz archives of them."""

import zipfile
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format

from halfpixel._files.picture import Array
from halfpixel._limits import check_claimed_shape
from halfpixel._text import some_of


def can_hold(dtype: np.dtype[Any]) -> bool:
    return dtype.type.__module__ == "numpy"


def _read(file: IO[bytes], file_bytes: int) -> Array:
    if file.read(len(npy_format.MAGIC_PREFIX)) != npy_format.MAGIC_PREFIX:
        raise ValueError("it is not a .npy file")
    file.seek(0)
    try:
        if npy_format.read_magic(file) == (1, 0):
            shape, _, dtype = npy_format.read_array_header_1_0(file)
        else:
            shape, _, dtype = npy_format.read_array_header_2_0(file)
    except ValueError as error:
        raise ValueError("its header is truncated or damaged") from error
    if dtype.hasobject:
        raise ValueError("it holds pickled objects, which are never loaded; save a plain array")
    if dtype.kind == "V":
        raise ValueError(
            f"its elements are raw records ({dtype}); for types that NumPy lacks, use .pb"
        )
    needed = check_claimed_shape(shape, dtype.itemsize)
    held = file_bytes - file.tell()
    if held < needed:
        raise ValueError(
            f"it is truncated: shape {list(shape)} needs {needed} bytes, and it holds {held}"
        )
    file.seek(0)
    array: Array = npy_format.read_array(file, allow_pickle=False)
    return array.astype(dtype.newbyteorder("="), copy=False)


def read(path: Path) -> Array:
    with path.open("rb") as file:
        return _read(file, path.stat().st_size)


def names_in_archive(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        return [name.removesuffix(".npy") for name in archive.namelist()]


def read_archive(path: Path, name: str | None) -> Array:
    """Its only array, or else the one that has the name."""
    with zipfile.ZipFile(path) as archive:
        members = {each.filename.removesuffix(".npy"): each for each in archive.infolist()}
        if not members:
            raise ValueError("it holds no array")
        if len(members) == 1:
            (name,) = members
        if name is None or name not in members:
            remedy = "save the one that is meant by itself"
            raise ValueError(
                f"it holds the arrays {some_of(list(members))}; "
                + (remedy if name is None else f"name one {name!r}, or {remedy}")
            )
        with archive.open(members[name]) as file:
            return _read(file, members[name].file_size)


def write(array: Array, file: BinaryIO) -> None:
    if array.dtype == object:
        array = array.astype(str)  # Strings, which NumPy would otherwise pickle.
    if not can_hold(array.dtype):
        raise ValueError(f".npy cannot name the type {array.dtype}; write .pb, or another type")
    # Many readers other than NumPy ignore the header's Fortran-order flag.
    np.save(file, np.asarray(array, order="C"), allow_pickle=False)
