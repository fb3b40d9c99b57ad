"""Reads and writes tensors and pictures. A file's extension chooses its format."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from halfpixel._files import jpeg, netpbm, npy, other_pictures, png, protobuf, tiff
from halfpixel._files.access import check_destination, reading, write_atomically
from halfpixel._files.picture import Array, Picture

_TENSOR_READERS = {".npy": npy.read, ".pb": protobuf.read}
_TENSOR_WRITERS = {".npy": npy.write, ".pb": protobuf.write}
_ARCHIVE = ".npz"
_PICTURE_WRITERS = {
    ".png": png.write,
    ".jpg": jpeg.write,
    ".jpeg": jpeg.write,
    ".jfif": jpeg.write,
    ".tif": tiff.write,
    ".tiff": tiff.write,
}
_PICTURES = (*_PICTURE_WRITERS, ".webp", ".bmp", ".gif", ".ppm", ".pgm", ".pbm", ".pnm")
_READABLE = (*_PICTURES, *_TENSOR_READERS, _ARCHIVE)
# Pictures are often saved under each other's extensions, so their first bytes choose the reader.
_PICTURE_READERS = {
    (b"\x89PNG",): png.read,
    (b"\xff\xd8\xff",): jpeg.read,
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): tiff.read,
    (b"RIFF",): other_pictures.read_webp,
    (b"BM",): other_pictures.read_bmp,
    (b"GIF8",): other_pictures.read_gif,
    (b"P1", b"P2", b"P3", b"P4", b"P5", b"P6"): netpbm.read,
}


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in _PICTURES


def is_known(path: Path) -> bool:
    """Whether the extension is one that read() takes."""
    return path.suffix.lower() in _READABLE


def _check_extension(path: Path, known: Sequence[str], use: str) -> None:
    if path.suffix.lower() not in known:
        raise ValueError(
            f"{path}: unknown extension {path.suffix!r} for an {use}; use {', '.join(known)}"
        )


def _read_picture(path: Path) -> Picture:
    with path.open("rb") as file:
        start = file.read(4)
    for signatures, reader in _PICTURE_READERS.items():
        if start.startswith(signatures):
            return reader(path)
    raise ValueError("it is not a PNG, JPEG or TIFF file, nor WebP, BMP, GIF or PPM")


def read(path: Path, name: str | None = None) -> Array | Picture:
    """`name` picks the array from a .npz file of several."""
    if path.is_file():
        _check_extension(path, _READABLE, "input")
    with reading(path):
        if is_picture(path):
            return _read_picture(path)
        if path.suffix.lower() == _ARCHIVE:
            return npy.read_archive(path, name)
        return _TENSOR_READERS[path.suffix.lower()](path)


def names_in_archive(path: Path) -> list[str]:
    with reading(path):
        return npy.names_in_archive(path)


def read_array(path: Path, name: str | None, shape: Sequence[int] | None) -> Array:
    """For a model's tensor. A palette gives its indices if the shape has no room for colours."""
    content = read(path, name)
    if isinstance(content, Picture) and content.indices is not None and shape is not None:
        takes_colours = len(shape) >= 3 and shape[-1] in (-1, content.channels)
        return content.pixels if takes_colours else content.indices
    return as_array(content)


def as_array(content: Array | Picture) -> Array:
    return content.pixels if isinstance(content, Picture) else content


def as_picture(content: Array | Picture) -> Picture:
    return content if isinstance(content, Picture) else Picture.from_array(content)


def check_destinations(paths: Sequence[Path], sources: Sequence[Path]) -> None:
    """Refuses, before any work is done, what write() could not or should not write."""
    for path in paths:
        check_destination(path, sources)
        _check_extension(path, [*_PICTURE_WRITERS, *_TENSOR_WRITERS], "output")
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("two outputs name the same file")


def _encode(suffix: str, content: Array | Picture, file: BinaryIO) -> None:
    if suffix in _TENSOR_WRITERS:
        _TENSOR_WRITERS[suffix](as_array(content), file)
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
