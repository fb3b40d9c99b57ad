"""PNG. Pillow cuts 16-bit colour to 8 bits, so it gives only the metadata and the palette."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, PngImagePlugin

from halfpixel._files.picture import Picture, check_enough_data, plain_samples, without_cmyk
from halfpixel._limits import check_claimed_shape

_HEADER_BYTES = 33  # The signature and the IHDR chunk.
_BIT_DEPTH_OFFSET = 24
_BEST_DEFLATE_RATIO = 1032


def read(path: Path) -> Picture:
    data = path.read_bytes()
    with PngImagePlugin.PngImageFile(path) as image:
        if image.n_frames > 1:
            raise ValueError(f"it is an animation of {image.n_frames} frames; give one frame")
        bits = data[_BIT_DEPTH_OFFSET]
        shape = (image.height, image.width, len(image.getbands()))
        samples = check_claimed_shape(shape, 1)
        check_claimed_shape(shape, (3 if image.mode == "P" else 1) * max(bits // 8, 1))
        check_enough_data(shape, samples * bits // 8 // _BEST_DEFLATE_RATIO, len(data))
        image.load()
        picture = Picture.from_array(imagecodecs.png_decode(data))
        picture = replace(picture, icc_profile=image.info.get("icc_profile"))
        if image.mode == "P":
            image.apply_transparency()
            entries = image.getpalette("RGBA" if picture.has_alpha else "RGB")
            palette = np.array(entries, np.uint8).reshape(-1, picture.channels)
            picture = replace(picture, palette=palette, indices=np.asarray(image))
        return picture.upright(image.getexif().get(ExifTags.Base.Orientation))


def write(picture: Picture, file: BinaryIO) -> None:
    if picture.palette is not None and picture.indices is not None:
        image = Image.fromarray(picture.indices)
        image.putpalette(picture.palette.tobytes(), "RGBA" if picture.has_alpha else "RGB")
        image.save(file, "PNG", icc_profile=picture.icc_profile)
        return
    picture = without_cmyk(plain_samples(picture, "PNG"))
    data = imagecodecs.png_encode(np.ascontiguousarray(picture.pixels))
    file.write(data[:_HEADER_BYTES])
    if picture.icc_profile:
        PngImagePlugin.putchunk(file, b"iCCP", b"ICC\0\0" + zlib.compress(picture.icc_profile))
    file.write(data[_HEADER_BYTES:])
