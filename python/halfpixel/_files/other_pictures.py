"""WebP, BMP and GIF, which are read but not written."""

import io
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import BmpImagePlugin, GifImagePlugin, Image, WebPImagePlugin

from halfpixel._files.picture import Picture, check_one_frame, exif_orientation, palette_of
from halfpixel._limits import check_claimed_shape

_BMP_FILE_HEADER_BYTES = 14
_BMP_OLDEST_HEADER_BYTES = 12


def _picture_of(image: Image.Image) -> Picture:
    check_one_frame(image)
    has_alpha = image.has_transparency_data
    mode = ("L" if image.mode in ("1", "L") else "RGB") + ("A" if has_alpha else "")
    check_claimed_shape((image.height, image.width, len(mode)), 1)
    picture = Picture.from_array(np.asarray(image.convert(mode)))
    picture = replace(
        picture, icc_profile=image.info.get("icc_profile"), is_bilevel=image.mode == "1"
    )
    if image.mode == "P":
        picture = replace(picture, indices=np.asarray(image), palette=palette_of(image, has_alpha))
    return picture.upright(exif_orientation(image))


def read_webp(path: Path) -> Picture:
    with WebPImagePlugin.WebPImageFile(path) as image:
        return _picture_of(image)


def read_bmp(path: Path) -> Picture:
    data = bytearray(path.read_bytes())
    with BmpImagePlugin.BmpImageFile(path) as image:
        (header_bytes,) = struct.unpack_from("<I", data, _BMP_FILE_HEADER_BYTES)
        bits = data[24 if header_bytes == _BMP_OLDEST_HEADER_BYTES else 28]
        if (image.mode, bits) not in (("1", 4), ("1", 8), ("L", 4)):
            return _picture_of(image)
    # Pillow drops a palette of greys that starts at black, and then assumes the wrong depth. So
    # the first entry is tinted while it decodes.
    data[_BMP_FILE_HEADER_BYTES + header_bytes] = 1
    with BmpImagePlugin.BmpImageFile(io.BytesIO(data)) as image:
        image.putpalette([0, 0, 0, *(image.getpalette() or [])[3:]])
        return _picture_of(image)


def read_gif(path: Path) -> Picture:
    with GifImagePlugin.GifImageFile(path) as image:
        return _picture_of(image)
