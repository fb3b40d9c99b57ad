"""TIFF, at any depth."""

import math
import struct
from dataclasses import replace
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
    notes,
    rounded,
    to_full_range,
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


def _is_mask(page: tifffile.TiffPage) -> bool:
    return bool(page.is_mask or page.photometric == PHOTOMETRIC.MASK)


def _only_page(tiff: tifffile.TiffFile) -> tifffile.TiffPage:
    if not tiff.pages:
        raise ValueError("it is truncated, or holds no picture")
    _check_directory(tiff, tiff.pages.first)
    every = [each.aspage() for each in tiff.pages]
    # Thumbnails and transparency masks are not pages, wherever they come.
    pages = [each for each in every if not each.is_reduced and not _is_mask(each)] or every[:1]
    page = pages[0]
    if page.index != 0:
        _check_directory(tiff, page)
    if any(each is not page and _is_mask(each) for each in every):
        notes.warning("%s has a transparency mask, which was not applied", tiff.filename)
    frames = max(len(pages), page.imagedepth, (tiff.imagej_metadata or {}).get("images", 1))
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
    """Height, width and channels."""
    samples: Array = np.moveaxis(page.asarray().reshape(page.shaped)[:, 0], 0, -1)
    samples = samples.reshape(page.imagelength, page.imagewidth, -1)
    return samples.astype(np.uint8) if samples.dtype == bool else samples


def _indexed(page: tifffile.TiffPage, samples: Array) -> Picture:
    if page.colormap is None or samples.shape[2] != 1:
        raise ValueError("its palette is missing, or comes with extra channels")
    # Entries have 16 bits, but some writers fill only the lower 8.
    palette = (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)
    indices = samples[..., 0]
    return Picture(palette[indices], "rgb", palette=palette, indices=indices)


def _direct(page: tifffile.TiffPage, samples: Array, colour: Colour) -> Picture:
    is_unsigned = samples.dtype.kind == "u"
    white = 2**page.bitspersample - 1 if is_unsigned else full_scale(samples.dtype)
    is_negative = page.photometric == PHOTOMETRIC.MINISWHITE
    if is_negative and is_unsigned:
        samples[..., 0] = white - samples[..., 0]
    count = COLOUR_CHANNELS[colour]
    # OpenCV writes RGBA without the tag, and other readers take the fourth sample as alpha.
    untagged_alpha = colour == "rgb" and samples.shape[2] == count + 1
    unstated = EXTRASAMPLE.UNASSALPHA if untagged_alpha else EXTRASAMPLE.UNSPECIFIED
    extra = page.extrasamples[0] if page.extrasamples else unstated
    if extra == EXTRASAMPLE.ASSOCALPHA:
        opacity = samples[..., count, None] / white
        straight = samples[..., :count] / np.where(opacity > 0, opacity, 1)
        samples[..., :count] = rounded(straight, samples.dtype)
    picture = Picture(
        samples[..., 0] if samples.shape[2] == 1 else samples,
        colour,
        extra != EXTRASAMPLE.UNSPECIFIED,
        is_bilevel=page.bitspersample == 1,
        white=None if white == full_scale(samples.dtype) else white,
        is_negative=is_negative and not is_unsigned,
    )
    return to_full_range(picture) if page.bitspersample < 8 else picture  # As PNG's are read.


def _read(path: Path) -> Picture:
    with tifffile.TiffFile(path) as tiff:
        page = _only_page(tiff)
        _check_size(page, path.stat().st_size)
        colour, samples = _colour(page), _samples(page)
        if page.photometric == PHOTOMETRIC.PALETTE:
            picture = _indexed(page, samples)
        else:
            picture = _direct(page, samples, colour)
        picture = replace(picture, icc_profile=page.iccprofile)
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
    photometric = "miniswhite" if picture.is_negative else _PHOTOMETRICS[picture.colour]
    colormap = None
    if picture.palette is not None and picture.indices is not None:
        if picture.has_alpha:
            notes.warning("a TIFF's palette has no alpha, so the colours were written, not indices")
        else:
            pixels, photometric = picture.indices, "palette"
            colormap = np.zeros((3, full_scale(pixels.dtype) + 1), np.uint16)
            colormap[:, : len(picture.palette)] = picture.palette.T * np.uint16(257)
    tifffile.imwrite(
        file,
        pixels,
        photometric=photometric,
        colormap=colormap,
        planarconfig="contig" if pixels.ndim == 3 else None,
        extrasamples=extras or None,
        iccprofile=picture.icc_profile,
        compression="zlib",
        bigtiff=pixels.nbytes > _MOST_CLASSIC_BYTES,
        metadata=None,
    )
