"""TIFF, at any depth."""

import math
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from halfpixel._files.picture import (
    COLOUR_CHANNELS,
    Array,
    Colour,
    Picture,
    check_enough_data,
    full_scale,
    rounded,
)
from halfpixel._limits import check_claimed_shape

_COLOURS: dict[int, Colour] = {
    PHOTOMETRIC.MINISBLACK: "grey",
    PHOTOMETRIC.MINISWHITE: "grey",
    PHOTOMETRIC.RGB: "rgb",
    PHOTOMETRIC.PALETTE: "rgb",
    PHOTOMETRIC.SEPARATED: "cmyk",
}
_PHOTOMETRICS = {"grey": "minisblack", "rgb": "rgb", "cmyk": "separated"}
_FIRST_PRIVATE_TAG = 32768
_MOST_CLASSIC_BYTES = 2**32 - 2**25  # Offsets have 32 bits; tags and Deflate need some room.


def _check_directory(tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> None:
    """tifffile skips tags and pages that lie past the file's end, and uses defaults instead."""
    file, layout = tiff.filehandle, tiff.tiff
    file.seek(page.offset)
    (count,) = struct.unpack(layout.tagnoformat, file.read(layout.tagnosize))
    for _ in range(count):
        (code,) = struct.unpack_from(f"{layout.byteorder}H", file.read(layout.tagsize))
        if code < _FIRST_PRIVATE_TAG and code not in page.tags:
            raise ValueError(f"it is truncated or damaged: tag {code} cannot be read")
    next_page = file.read(layout.offsetsize).ljust(layout.offsetsize, b"\0")
    if struct.unpack(layout.offsetformat, next_page)[0] >= file.size:
        raise ValueError("it is truncated: its second page is missing")


def _only_page(tiff: tifffile.TiffFile) -> tifffile.TiffPage:
    if not tiff.pages:
        raise ValueError("it is truncated, or holds no picture")
    page = tiff.pages.first
    _check_directory(tiff, page)
    frames = sum(not other.aspage().is_reduced for other in tiff.pages)  # Thumbnails don't count.
    frames = max(frames, page.imagedepth, (tiff.imagej_metadata or {}).get("images", 1))
    if frames > 1:
        raise ValueError(f"it has {frames} pages; give one, or save the stack as .npy")
    return page


def _check_size(page: tifffile.TiffPage, file_bytes: int) -> None:
    if page.dtype is None:
        raise ValueError(f"its {page.bitspersample}-bit samples are of an unknown type")
    check_claimed_shape(page.shape, page.dtype.itemsize)
    segments = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    if len(segments) < math.prod(page.chunked):
        raise ValueError(f"it has too few strips or tiles for the shape {list(page.shape)}")
    check_enough_data(page.shape, max(start + size for start, size in segments), file_bytes)
    if page.compression == COMPRESSION.NONE and all(page.databytecounts):
        check_enough_data(page.shape, page.size * page.bitspersample // 8, file_bytes)


def _colour(page: tifffile.TiffPage) -> Colour:
    if page.photometric == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG:
        return "rgb"  # The decoder converts it.
    if page.photometric not in _COLOURS:
        name = getattr(page.photometric, "name", page.photometric)
        raise ValueError(f"its colour space is {name}; convert it to grey, RGB or CMYK")
    return _COLOURS[page.photometric]


def _samples(page: tifffile.TiffPage) -> Array:
    """Height, width and channels, over the full range of their type, with black at zero."""
    samples: Array = np.moveaxis(page.asarray().reshape(page.shaped)[:, 0], 0, -1)
    samples = samples.reshape(page.imagelength, page.imagewidth, -1)
    if samples.dtype == bool:
        samples = samples.astype(np.uint8)
    if page.photometric == PHOTOMETRIC.PALETTE:
        if page.colormap is None or samples.shape[2] != 1:
            raise ValueError("its palette is missing, or comes with extra channels")
        # Entries have 16 bits, but some writers fill only the lower 8.
        palette = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        return np.asarray(palette.astype(np.uint8)[samples[..., 0]])
    white = full_scale(samples.dtype)
    if samples.dtype.kind == "u" and page.bitspersample < 8 * samples.itemsize:
        samples = rounded(samples * (white / (2**page.bitspersample - 1)), samples.dtype)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        samples[..., 0] = white - samples[..., 0]
    return samples


def _read(path: Path) -> Picture:
    with tifffile.TiffFile(path) as tiff:
        page = _only_page(tiff)
        _check_size(page, path.stat().st_size)
        colour, samples = _colour(page), _samples(page)
        count = COLOUR_CHANNELS[colour]
        # OpenCV writes RGBA without the tag, and other readers take the fourth sample as alpha.
        untagged_alpha = colour == "rgb" and samples.shape[2] == count + 1
        unstated = EXTRASAMPLE.UNASSALPHA if untagged_alpha else EXTRASAMPLE.UNSPECIFIED
        extra = page.extrasamples[0] if page.extrasamples else unstated
        if extra == EXTRASAMPLE.ASSOCALPHA:
            opacity = samples[..., count, None] / full_scale(samples.dtype)
            straight = samples[..., :count] / np.where(opacity > 0, opacity, 1)
            samples[..., :count] = rounded(straight, samples.dtype)
        pixels = samples[..., 0] if samples.shape[2] == 1 else samples
        picture = Picture(pixels, colour, extra != EXTRASAMPLE.UNSPECIFIED, page.iccprofile)
        return picture.upright(page.tags.valueof("Orientation"))


def read(path: Path) -> Picture:
    try:
        return _read(path)
    except tifffile.TiffFileError as error:
        raise ValueError(f"it is truncated or damaged: {error}") from error


def write(picture: Picture, file: BinaryIO) -> None:
    pixels = picture.pixels
    if pixels.dtype.kind not in "iuf" or pixels.dtype.type.__module__ != "numpy":
        raise ValueError(f"TIFF cannot hold {pixels.dtype} samples; write .pb")
    extras = [EXTRASAMPLE.UNSPECIFIED] * (picture.channels - COLOUR_CHANNELS[picture.colour])
    if picture.has_alpha:
        extras[0] = EXTRASAMPLE.UNASSALPHA
    tifffile.imwrite(
        file,
        pixels,
        photometric=_PHOTOMETRICS[picture.colour],
        planarconfig="contig" if pixels.ndim == 3 else None,
        extrasamples=extras or None,
        iccprofile=picture.icc_profile,
        compression="zlib",
        bigtiff=pixels.nbytes > _MOST_CLASSIC_BYTES,
        metadata=None,
    )
