"""Reads and writes tensors and pictures. A file's extension chooses its format."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from halfpixel._files import jpeg, npy, png, protobuf, tiff
from halfpixel._files.access import check_destination, reading, write_atomically
from halfpixel._files.picture import Array, Picture

_TENSOR_FORMATS: dict[str, tuple[Callable[[Path], Array], Callable[[Array, BinaryIO], None]]] = {
    ".npy": (npy.read, npy.write),
    ".pb": (protobuf.read, protobuf.write),
}
_PICTURE_WRITERS = {
    ".png": png.write,
    ".jpg": jpeg.write,
    ".jpeg": jpeg.write,
    ".tif": tiff.write,
    ".tiff": tiff.write,
}
# Pictures are often saved under each other's extensions, so their first bytes choose the reader.
_PICTURE_READERS = {
    (b"\x89PNG",): png.read,
    (b"\xff\xd8\xff",): jpeg.read,
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): tiff.read,
}


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _PICTURE_WRITERS


def _check_extension(path: Path) -> None:
    known = [*_PICTURE_WRITERS, *_TENSOR_FORMATS]
    if path.suffix.lower() not in known:
        raise ValueError(f"{path}: unknown extension {path.suffix!r}; use {', '.join(known)}")


def _read_picture(path: Path) -> Picture:
    with path.open("rb") as file:
        start = file.read(4)
    for signatures, reader in _PICTURE_READERS.items():
        if start.startswith(signatures):
            return reader(path)
    raise ValueError("it is not a PNG, JPEG or TIFF file")


def read(path: Path) -> Array | Picture:
    if path.is_file():
        _check_extension(path)
    with reading(path):
        if is_picture(path):
            return _read_picture(path)
        return _TENSOR_FORMATS[path.suffix.lower()][0](path)


def as_array(content: Array | Picture) -> Array:
    return content.pixels if isinstance(content, Picture) else content


def as_picture(content: Array | Picture) -> Picture:
    return content if isinstance(content, Picture) else Picture.from_array(content)


def check_destinations(paths: Sequence[Path], sources: Sequence[Path]) -> None:
    """Refuses, before any work is done, what write() could not or should not write."""
    for path in paths:
        check_destination(path, sources)
        _check_extension(path)
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("two outputs name the same file")


def _encode(suffix: str, content: Array | Picture, file: BinaryIO) -> None:
    if suffix in _TENSOR_FORMATS:
        _TENSOR_FORMATS[suffix][1](as_array(content), file)
        return
    picture = as_picture(content)
    if picture.pixels.size == 0:
        raise ValueError(f"a picture cannot have the empty shape {list(picture.pixels.shape)}")
    if picture.pixels.dtype == bool:
        picture = picture.with_pixels(picture.pixels * np.uint8(255))
    _PICTURE_WRITERS[suffix](picture, file)


def write(contents: Mapping[Path, Array | Picture]) -> None:
    write_atomically(
        {path: partial(_encode, path.suffix.lower(), value) for path, value in contents.items()}
    )
