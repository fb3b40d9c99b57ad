"""JPEG."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import JpegImagePlugin

from halfpixel._files.picture import (
    Array,
    Colour,
    Picture,
    check_enough_data,
    exif_orientation,
    notes,
    plain_samples,
    to_8_bits,
    to_pillow,
    without_alpha,
)
from halfpixel._limits import check_claimed_shape

_COLOURS: dict[str, Colour] = {"L": "grey", "RGB": "rgb", "CMYK": "cmyk"}
_MOST_PIXELS_PER_BYTE = 8 * 64  # Huffman coding spends at least a bit on each 8x8 block.
_LONGEST_SIDE = 65500
_END_MARKER = b"\xff\xd9"


def read(path: Path) -> Picture:
    data = path.read_bytes()
    file = io.BytesIO(data)
    with JpegImagePlugin.JpegImageFile(file) as image:
        shape = (image.height, image.width, len(image.getbands()))
        check_claimed_shape(shape, 1)
        least_bytes = image.height * image.width // _MOST_PIXELS_PER_BYTE
        check_enough_data(shape, least_bytes, len(data))
        # Pillow has read up to the scan, past any thumbnail. It would decode padding as samples.
        if data.find(_END_MARKER, file.tell()) < 0:
            raise ValueError("it is truncated: its end marker is missing")
        if "mp" in image.info:  # Cameras append previews and gain maps, so this is no refusal.
            notes.warning("%s holds further pictures; only the main one was read", path)
        profile = image.info.get("icc_profile")
        picture = Picture(np.asarray(image), _COLOURS[image.mode], icc_profile=profile)
        return picture.upright(exif_orientation(image))


def saved_like(path: Path) -> Callable[[Array], Array] | None:
    """Saves a picture of height, width and channels with that file's settings, and loads it again.

    None if the file is no JPEG.
    """
    try:
        with JpegImagePlugin.JpegImageFile(path) as image:
            tables, subsampling = image.quantization, JpegImagePlugin.get_sampling(image)
    except SyntaxError:
        return None

    def saved(pixels: Array) -> Array:
        file = io.BytesIO()
        image = to_pillow(Picture.from_array(pixels))
        image.save(file, "JPEG", qtables=tables, subsampling=subsampling)
        with JpegImagePlugin.JpegImageFile(io.BytesIO(file.getvalue())) as loaded:
            return np.asarray(loaded).reshape(pixels.shape)

    return saved


def write(picture: Picture, file: BinaryIO) -> None:
    if (side := max(picture.pixels.shape[:2])) > _LONGEST_SIDE:
        raise ValueError(f"a JPEG's side is at most {_LONGEST_SIDE}, not {side}; write .png")
    image = to_pillow(to_8_bits(without_alpha(plain_samples(picture, "JPEG"))))
    image.save(file, "JPEG", quality=95, subsampling="4:4:4", icc_profile=picture.icc_profile)
