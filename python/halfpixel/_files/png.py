"""PNG. Pillow cuts 16-bit colour to 8 bits, so it gives only the metadata and the palette."""

import io
import struct
import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from halfpixel._files.picture import (
    Picture,
    check_enough_data,
    check_one_frame,
    exif_orientation,
    palette_of,
    plain_samples,
    without_cmyk,
)
from halfpixel._limits import check_claimed_shape

_HEADER_BYTES = 33  # The signature and the IHDR chunk.
_BIT_DEPTH_OFFSET = 24
_BEST_DEFLATE_RATIO = 1032
_LONGEST_SIDE = 1_000_000  # libpng's limit.
_CHUNK_FRAME_BYTES = 12  # Length, type and checksum.

# Editors write profiles and XMP above Pillow's 1 MiB for one chunk. Its limit on the total stays.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY


def _colour_chunks(data: bytes) -> bytes:
    kept, start = b"", _HEADER_BYTES
    while True:
        length, kind = struct.unpack_from(">I4s", data, start)
        if kind == b"IDAT":
            return kept
        end = start + _CHUNK_FRAME_BYTES + length
        if kind in (b"cHRM", b"cICP", b"gAMA", b"sRGB"):
            kept += data[start:end]
        start = end


def read(path: Path) -> Picture:
    data = path.read_bytes()
    with PngImagePlugin.PngImageFile(path) as image:
        check_one_frame(image)
        bits = data[_BIT_DEPTH_OFFSET]
        shape = (image.height, image.width, len(image.getbands()))
        samples = check_claimed_shape(shape, 1)
        check_claimed_shape(shape, (3 if image.mode == "P" else 1) * max(bits // 8, 1))
        check_enough_data(shape, samples * bits // 8 // _BEST_DEFLATE_RATIO, len(data))
        image.load()
        picture = Picture.from_array(imagecodecs.png_decode(data))
        profile = image.info.get("icc_profile")
        picture = replace(picture, icc_profile=profile, png_colour_chunks=_colour_chunks(data))
        picture = replace(picture, is_bilevel=image.mode == "1")
        if image.mode == "P":
            palette = palette_of(image, picture.has_alpha)
            picture = replace(picture, palette=palette, indices=np.asarray(image))
        return picture.upright(exif_orientation(image))


def _encode_samples(picture: Picture) -> bytes:
    if picture.palette is None or picture.indices is None or picture.indices.dtype != np.uint8:
        # libpng's defaults take about three times as long, for a file up to a sixth smaller.
        pixels = np.ascontiguousarray(picture.pixels)
        return bytes(imagecodecs.png_encode(pixels, level=4, filter=imagecodecs.PNG.FILTER.FAST))
    image = Image.fromarray(picture.indices)
    image.putpalette(picture.palette.tobytes(), "RGBA" if picture.has_alpha else "RGB")
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def write(picture: Picture, file: BinaryIO) -> None:
    if (side := max(picture.pixels.shape[:2])) > _LONGEST_SIDE:
        raise ValueError(f"a PNG's side is at most {_LONGEST_SIDE}, not {side}; write .tif")
    picture = without_cmyk(plain_samples(picture, "PNG"))
    data = memoryview(_encode_samples(picture))
    file.write(data[:_HEADER_BYTES])
    file.write(picture.png_colour_chunks)
    if picture.icc_profile:
        PngImagePlugin.putchunk(file, b"iCCP", b"ICC\0\0" + zlib.compress(picture.icc_profile))
    file.write(data[_HEADER_BYTES:])
